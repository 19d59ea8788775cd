why: Claude sometimes sends an empty text block beside a call, and refuses the same block in a request.
needs: {apis: [anthropic, bedrock]}
turns:
  - parts:
      - empty_text: true
      - call: {}
  - text: That is done.
