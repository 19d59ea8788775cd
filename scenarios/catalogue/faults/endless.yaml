why: A model can make calls for ever, so the loop needs a cap on its steps.
endless: true
turns:
  - calls: [{}]
    may_trim: true
