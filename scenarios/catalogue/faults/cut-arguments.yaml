why: The token limit can cut a call short. Repairing the JSON and running it acts on half of what the model meant.
needs: {text_arguments: true}
turns:
  - calls: [{expect: {outcome: failure}}]
    finish: length
    may_stop: true
  - text: That did not work.
