why: A request overflows the window, the loop makes room and finishes, and the user asks again. What came after the summary must have been saved too.
needs: {compactions: 1}
turns:
  - calls: [{probe: large}, {}]
    may_trim: true
  - calls: [{}, {probe: large}]
    may_trim: true
  - overflow: true
    calls: [{}]
  - text: All of that is done.
  - prompt: Now do the next part.
    text: That is done too.
