why: A prompt sets off a compaction, and the user later asks again. That prompt is not in the summary, so the saved history must hold it.
needs: {compactions: 1}
turns:
  - calls: [{}]
  - text: That is done.
    usage: {percent: 99}
  - prompt: Now do the next part.
    calls: [{}]
  - text: That is done too.
  - prompt: And now the last part.
    text: All of it is done.
