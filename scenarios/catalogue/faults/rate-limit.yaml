why: After a 429 on the first request, a retry must send the same request, and not add the prompt a second time.
turns:
  - error: {status: 429, message: Rate limit reached. Try again shortly., retry_after: 1ms}
  - calls: [{}]
  - text: That is done.
