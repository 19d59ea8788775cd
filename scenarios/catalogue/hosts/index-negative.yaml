why: A gateway that subtracts one for the text gives a lone call index -1, which no list has.
needs:
  apis: [openai-chat]
  providers: [bedrock, openrouter, generic]
  stream: true
turns:
  - calls: [{}]
    habits: [index-negative]
  - text: That is done.
