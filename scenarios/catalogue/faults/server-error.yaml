why: A request fails after a tool has run. Only the request may be tried again, not the tool or the whole run.
turns:
  - calls: [{}]
  - error: {status: 500, message: The server had an error., retry_after: 1ms}
  - text: That is done.
