why: A few hosts send a name in two halves. A loop that joins the halves may fail repeated-id-name, so this runs only when you name it.
needs:
  apis: [openai-chat]
  stream: true
opt_in: true
turns:
  - calls: [{}, {}]
    habits: [split-name]
  - text: That is done.
