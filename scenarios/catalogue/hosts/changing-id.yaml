why: Some hosts give each later fragment a new id and no name. The index still says whose it is.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
  stream: true
turns:
  - calls: [{}, {}]
    habits: [changing-id]
  - text: That is done.
