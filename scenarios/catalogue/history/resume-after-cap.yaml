why: The model makes one call again and again, until the loop stops it. At the next prompt, that call must have a result, and the count of steps must start again.
turns:
  - calls: [{generate: same}]
    repeat: 30
    may_trim: true
  - prompt: You were going round in circles. Please try another way.
    calls: [{}]
  - text: That is done.
