why: The least that a tool loop must do is run one call and send its result.
turns:
  - calls: [{}]
  - text: That is done.
