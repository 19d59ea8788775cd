why: Some hosts repeat the id and name in every fragment, and a loop that appends them calls a tool that does not exist.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
  stream: true
turns:
  - calls: [{}, {}]
    habits: [repeated-id-name]
  - text: That is done.
