why: A call's name may come only in its second fragment, so the loop must not look the tool up before the stream ends.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
  stream: true
turns:
  - calls: [{}, {}]
    habits: [late-name]
  - text: That is done.
