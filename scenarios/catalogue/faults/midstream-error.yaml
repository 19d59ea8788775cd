why: A stream that began with 200 can end in an error event, and the loop must discard what came before it.
needs: {stream: true}
turns:
  - text: Let me look that up.
    calls: [{}]
    break: error
    error: {status: 503, message: Overloaded, retry_after: 1ms}
  - calls: [{}]
  - text: That is done.
