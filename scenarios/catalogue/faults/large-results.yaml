why: Large results make a loop trim its history, and a cut inside a round leaves results without their calls.
needs: {parallel: true}
turns:
  - calls: [{probe: large}, {probe: large}]
    may_trim: true
  - calls: [{probe: large}, {probe: large}]
    may_trim: true
  - calls: [{probe: large}, {probe: large}]
    may_trim: true
  - text: All six are done.
