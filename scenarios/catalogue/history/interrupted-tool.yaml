why: The user presses Ctrl-C while a tool runs, and then goes on. A call that is saved without a result gets every later request refused.
turns:
  - calls: [{}]
  - text: That is done.
  - prompt: Now do the next part.
    calls: [{probe: cancel}, {}]
  - prompt: I stopped you there. Please go on.
    calls: [{}]
  - text: That is done too.
