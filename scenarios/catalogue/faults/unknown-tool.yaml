why: Models invent tools. Such a call needs an error for its result, and the valid call beside it still needs its own result.
turns:
  - calls: [{name: no_such_tool, invalid: true, expect: {outcome: failure}}, {}]
    may_stop: true
  - text: One of the two worked.
