why: A call with long arguments fails. A loop that repeats the arguments before the error, and then shortens the result, cuts the error off.
turns:
  - calls: [{generate: long, probe: fails, expect: {outcome: failure}}]
    may_stop: true
  - text: That did not work.
