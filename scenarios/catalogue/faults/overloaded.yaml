why: Anthropic answers 529 when it is busy, a status that many retry lists and error checks lack.
needs: {apis: [anthropic]}
turns:
  - calls: [{}]
  - error: {status: 529, message: Overloaded, retry_after: 1ms}
  - text: That is done.
