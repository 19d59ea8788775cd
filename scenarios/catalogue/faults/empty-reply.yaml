why: After a result the model may have nothing to add. A loop that goes on must leave the empty message out of its history.
turns:
  - calls: [{}]
  - finish: stop
