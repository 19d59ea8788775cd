why: A stream may alternate two calls' fragments, which breaks a parser that appends to the newest call.
turns:
  - calls: [{}, {}]
    stream: interleaved
  - text: Both are done.
