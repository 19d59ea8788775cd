why: Models invent tools. Such a call needs an error for its result, and the sound call beside it needs its own.
turns:
  - calls: [{name: no_such_tool, invalid: true, expect: {outcome: failure}}, {}]
    may_stop: true
  - text: One of the two worked.
