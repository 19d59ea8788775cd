why: A stream can go quiet and stay open, and only a timeout of the loop's own ends the wait. The scenario lasts as long as that timeout.
needs: {stream: true}
opt_in: true
turns:
  - text: Let me look that up.
    calls: [{}]
    break: stall
  - calls: [{}]
  - text: That is done.
