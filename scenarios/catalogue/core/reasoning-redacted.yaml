why: Redacted reasoning has nothing to show, so loops drop it, but the provider wants it back.
needs: {apis: [anthropic, bedrock], reasoning: true}
turns:
  - parts:
      - redacted: true
      - call: {}
  - text: That is done.
