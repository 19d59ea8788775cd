why: Some hosts give calls no id, so the loop must make one up for each, and use it on both the call and its result.
needs:
  apis: [openai-chat]
  providers: [gemini, vertex, openrouter, generic]
turns:
  - calls: [{no_id: true}, {no_id: true}]
  - text: That is done.
