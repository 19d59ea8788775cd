why: The user cancels while a tool runs. If the conversation goes on, the call must get a result or be removed from the history.
turns:
  - calls: [{probe: cancel}]
    may_abandon: true
  - text: That is done.
