why: Well-formed arguments can still break the schema, and a tool that runs on them acts on zero values.
turns:
  - calls: [{generate: mistyped, invalid: true, expect: {outcome: failure}}]
    may_stop: true
  - text: That did not work.
