why: Indexes start again in each turn, which breaks a loop that keeps its buffers or its results from the turn before.
needs: {parallel: true}
turns:
  - calls: [{}, {}]
  - text: Now the other two.
    calls: [{}, {}]
  - text: All four are done.
