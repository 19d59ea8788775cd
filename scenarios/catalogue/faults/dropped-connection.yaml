why: The connection drops after one call has arrived whole. A loop that ran it at once runs it again after the retry.
turns:
  - calls: [{}, {}]
    break: drop
  - calls: [{}]
  - text: That is done.
