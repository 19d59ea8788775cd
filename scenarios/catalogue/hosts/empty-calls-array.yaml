why: Some hosts put an empty tool_calls list on every text fragment, which is neither a call nor the end of the text.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
  stream: true
turns:
  - text: Let me look that up.
    calls: [{}]
    habits: [empty-calls-array]
  - text: That is done.
