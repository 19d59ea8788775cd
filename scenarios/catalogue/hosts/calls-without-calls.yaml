why: Some hosts give tool_calls as the reason for a turn that has none, and a loop that trusts the reason never ends.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
endless: true
turns:
  - calls: [{}]
  - text: That is done.
    finish: calls
