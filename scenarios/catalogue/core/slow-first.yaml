why: The first call finishes last, which breaks a loop that pairs results in the order in which they arrive.
needs: {parallel: true}
turns:
  - calls: [{probe: slow}, {same_tool: true}]
  - text: Both are done.
