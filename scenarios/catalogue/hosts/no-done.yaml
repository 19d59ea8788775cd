why: Some hosts end a stream after the finish reason, without [DONE]. The turn is whole.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
  stream: true
turns:
  - calls: [{}]
    habits: [no-done]
  - text: That is done.
