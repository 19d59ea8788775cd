why: Some hosts spell no arguments as an empty string, which is not JSON.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
turns:
  - calls: [{generate: blank}]
  - text: That is done.
