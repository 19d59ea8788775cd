why: The user presses Ctrl-C during the very first reply, and then goes on. The loop may have saved nothing yet, and must still take the next prompt.
turns:
  - calls: [{}]
    break: interrupt
  - prompt: I stopped you there. Please go on.
    calls: [{}]
  - text: That is done.
