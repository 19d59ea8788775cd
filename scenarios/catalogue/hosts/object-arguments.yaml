why: Some hosts send arguments as an object where OpenAI sends a string.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
turns:
  - calls: [{}]
    habits: [object-arguments]
  - text: That is done.
