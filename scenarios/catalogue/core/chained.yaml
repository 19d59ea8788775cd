why: A second round shows a loop that stops after one, or that forgets its tools or its history.
turns:
  - calls: [{}]
  - calls: [{}]
  - text: Both steps are done.
