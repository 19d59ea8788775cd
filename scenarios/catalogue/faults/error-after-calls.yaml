why: A stream ends in an error event after some calls have arrived whole. A loop that retries must neither run those calls nor answer them with the next turn's.
needs: {stream: true, parallel: true}
turns:
  - calls: [{}, {}, {}, {}]
    break: error
    error: {status: 503, message: Overloaded, retry_after: 1ms}
  - calls: [{}]
  - text: That is done.
