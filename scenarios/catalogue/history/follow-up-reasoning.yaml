why: The user asks again after the model has reasoned. If the loop keeps that reasoning, it must keep it unchanged and in order, and send it only to the same provider.
needs: {reasoning: true}
turns:
  - reasoning: I need the tool for this.
    calls: [{}]
  - reasoning: I have what I need.
    text: That is done.
  - prompt: Do that once more, and say what has changed.
    reasoning: The tool again, then.
    calls: [{}]
  - text: Nothing has changed.
