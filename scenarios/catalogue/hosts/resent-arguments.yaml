why: A few gateways send the whole arguments again after their fragments. Dropping repeats pulls against repeated-fragment, so this is played only by name.
needs:
  apis: [openai-chat]
  stream: true
opt_in: true
turns:
  - calls: [{}]
    habits: [resent-arguments]
    may_stop: true
  - text: That is done.
