why: Text may come before a call, which breaks a loop that takes any text for the final answer or echoes the call alone.
turns:
  - text: Let me look that up.
    calls: [{}]
  - text: That is done.
