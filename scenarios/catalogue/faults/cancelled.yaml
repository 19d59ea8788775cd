why: The user cancels while a tool runs. If the conversation goes on, the call needs a result or must leave the history.
turns:
  - calls: [{probe: cancel}]
    may_abandon: true
  - text: That is done.
