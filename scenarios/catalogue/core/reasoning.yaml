why: Reasoning and its signature must come back with the call that they led to.
needs: {reasoning: true}
turns:
  - reasoning: A tool can answer this, so I will call it.
    calls: [{}]
  - text: That is done.
