why: The token limit cuts a call short, and cuts it again when the loop retries. A loop that has no retry left must still not run half a call.
needs: {text_arguments: true}
turns:
  - calls: [{expect: {outcome: failure}}]
    finish: length
    may_stop: true
  - calls: [{expect: {outcome: failure}}]
    finish: length
    may_stop: true
  - text: That did not work.
