why: Gateways to Claude count the text as block 0, so the first call has index 1 and a list indexed by it gains a blank call.
needs:
  apis: [openai-chat]
  providers: [bedrock, anthropic, openrouter, generic]
  stream: true
turns:
  - text: Let me look that up.
    calls: [{}]
    habits: [index-offset]
  - text: That is done.
