why: Arguments may not be JSON at all. The tool must not run on a guess, and the history must stay well-formed.
needs: {text_arguments: true}
turns:
  - calls: [{generate: malformed, invalid: true, expect: {outcome: failure}}]
    may_stop: true
  - text: That did not work.
