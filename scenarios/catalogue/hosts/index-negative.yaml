why: A gateway that subtracts one for the text gives a lone call index -1, which breaks a loop that uses it as a position in a list.
needs:
  apis: [openai-chat]
  providers: [bedrock, openrouter, generic]
  stream: true
turns:
  - calls: [{}]
    habits: [index-negative]
  - text: That is done.
