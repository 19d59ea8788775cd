why: A call's name may come only in its second fragment, so a call can be judged only when the stream ends.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
  stream: true
turns:
  - calls: [{}, {}]
    habits: [late-name]
  - text: That is done.
