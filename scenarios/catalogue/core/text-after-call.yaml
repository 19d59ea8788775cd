why: Text may follow a call, which breaks a loop that looks only at the last block.
needs: {apis: [openai-responses, anthropic, gemini, bedrock]}
turns:
  - parts:
      - call: {}
      - text: I will have that in a moment.
  - text: That is done.
