why: Anthropic pauses a long search. The turn is not final, and must be sent back as it is.
needs: {apis: [anthropic], web_search: true}
turns:
  - parts:
      - text: Let me search for that.
      - search: opening hours
    finish: pause
  - parts:
      - found: Open from nine to five.
      - call: {}
  - text: That is done.
