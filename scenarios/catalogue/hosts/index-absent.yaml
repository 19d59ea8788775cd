why: Some hosts send whole calls with no index, which a typed client reads as 0 for each.
needs:
  apis: [openai-chat]
  providers: [gemini, vertex, openrouter, generic]
  stream: true
  parallel: true
turns:
  - calls: [{}, {}]
    habits: [index-absent]
  - text: That is done.
