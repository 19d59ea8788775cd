why: A few hosts send a name in two halves. Joining names pulls against repeated-id-name, so this is played only by name.
needs:
  apis: [openai-chat]
  stream: true
opt_in: true
turns:
  - calls: [{}, {}]
    habits: [split-name]
  - text: That is done.
