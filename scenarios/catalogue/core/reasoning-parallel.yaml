why: Reasoning belongs to the whole turn, and Gemini signs only the first call, so the calls must come back in one message, after the reasoning.
needs: {parallel: true, reasoning: true}
turns:
  - reasoning: I need two things, and neither waits for the other.
    calls: [{}, {}]
  - reasoning: One more call will settle it.
    calls: [{}]
  - text: All three are done.
