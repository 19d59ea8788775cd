why: Some hosts give each later fragment a new id and no name. The loop must join fragments by their index.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
  stream: true
turns:
  - calls: [{}, {}]
    habits: [changing-id]
  - text: That is done.
