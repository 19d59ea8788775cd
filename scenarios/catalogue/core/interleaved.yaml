why: One turn has reasoning, text and two calls, and the loop must keep each of them whole and apart. If the loop streams on OpenAI Chat, the two calls' fragments also alternate.
turns:
  - reasoning: I need two things, and can ask for both at once.
    text: Let me check both.
    calls: [{}, {}]
    stream: interleaved-chunks
  - text: Both are done.
