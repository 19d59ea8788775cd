why: Reasoning can come between calls, and a loop that stores a turn as one list for each type sends it back in another order.
needs: {apis: [openai-responses, anthropic], parallel: true, reasoning: true}
turns:
  - parts:
      - reasoning: The first call comes first.
      - call: {}
      - reasoning: The second need not wait for it.
      - call: {}
  - text: Both are done.
