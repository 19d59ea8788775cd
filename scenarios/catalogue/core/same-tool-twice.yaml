why: Two calls to one tool differ only in their arguments, which breaks a loop that keys calls or results by name.
needs: {parallel: true}
turns:
  - calls: [{}, {same_tool: true}]
  - text: Both are done.
