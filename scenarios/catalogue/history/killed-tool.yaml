why: The process dies while a tool runs, so the saved history may end with a call that has no result. The loop must repair the history when it loads it.
turns:
  - calls: [{}]
  - text: That is done.
  - prompt: Now do the next part.
    calls: [{probe: kill}]
  - prompt: I stopped you there. Please go on.
    calls: [{}]
  - text: That is done too.
