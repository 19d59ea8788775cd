why: Some hosts give every call index 0, so a new id and name must start a new call.
needs:
  apis: [openai-chat]
  providers: [gemini, vertex, ollama, openrouter, generic]
  stream: true
  parallel: true
turns:
  - calls: [{}, {}]
    habits: [index-zero]
  - text: That is done.
