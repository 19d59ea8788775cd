why: A stream can end after a whole call but before the event that closes the turn, so more calls may have been lost.
needs: {apis: [openai-responses, ollama], stream: true}
turns:
  - calls: [{}]
    break: unfinished
  - calls: [{}]
  - text: That is done.
