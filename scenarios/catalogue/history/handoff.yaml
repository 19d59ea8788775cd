why: One agent reasons, speaks and hands over. A loop that removes the handoff's call must remove its reasoning too, and the history must still be valid at the next prompt.
turns:
  - reasoning: This is for another agent.
    text: I will pass that on.
    calls: [{to: handoff}]
  - reasoning: I can answer this.
    text: That is done.
  - prompt: Thank you. Is that all?
    text: That is all.
