why: Azure sends chunks with no choices, and choices with no delta, for its content filter.
needs:
  apis: [openai-chat]
  providers: [azure, openrouter, generic]
  stream: true
turns:
  - text: Let me look that up.
    calls: [{}]
    habits: [empty-choices]
  - text: That is done.
