why: Some hosts send an empty id with each later fragment, which must neither start a call nor erase the id.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
  stream: true
turns:
  - calls: [{}, {}]
    habits: [blank-id]
  - text: That is done.
