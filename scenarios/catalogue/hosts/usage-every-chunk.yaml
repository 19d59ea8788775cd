why: Some hosts report usage in every chunk, so usage does not mean that the turn is over.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
  stream: true
turns:
  - calls: [{}, {}]
    habits: [usage-every-chunk]
  - text: That is done.
