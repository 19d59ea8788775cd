why: A 429 on the first request calls for the same request again, not for one that holds the prompt twice.
turns:
  - error: {status: 429, message: Rate limit reached. Try again shortly., retry_after: 1ms}
  - calls: [{}]
  - text: That is done.
