why: Some hosts spell no arguments as null, which is not an object.
needs:
  apis: [openai-chat]
  providers: [openrouter, generic]
turns:
  - calls: [{generate: json-null}]
  - text: That is done.
