why: Loops that were tried on one call often answer only the first of two, or glue their arguments together.
turns:
  - calls: [{}, {}]
  - text: Both are done.
