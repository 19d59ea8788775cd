why: Reasoning can be signed and have no text, and a serialiser that omits empty fields then sends a block that is refused.
needs: {apis: [anthropic], reasoning: true}
turns:
  - parts:
      - empty_reasoning: true
      - call: {}
  - text: That is done.
