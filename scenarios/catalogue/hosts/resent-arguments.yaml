why: A few gateways send the whole arguments again after their fragments. A loop that drops the repeat may fail repeated-fragment, so this runs only when you name it.
needs:
  apis: [openai-chat]
  stream: true
opt_in: true
turns:
  - calls: [{}]
    habits: [resent-arguments]
    may_stop: true
  - text: That is done.
