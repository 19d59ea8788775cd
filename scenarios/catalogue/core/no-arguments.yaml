why: A call may have no arguments, and then a stream may carry no fragment. It must still run, and come back with an empty object.
turns:
  - calls: [{generate: empty}]
  - text: That is done.
