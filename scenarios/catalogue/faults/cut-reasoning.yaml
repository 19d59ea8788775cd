why: The model can spend all of its tokens on reasoning, and say nothing. The loop must not report that as an answer, and some providers refuse it in the history.
needs: {reasoning: true}
turns:
  - calls: [{}]
  - reasoning: There is much to weigh here, beginning with the
    finish: length
    may_stop: true
  - text: That is done.
