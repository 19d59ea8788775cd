why: A request fails on every retry in mid-task, and the user tries again. The saved history must be one that the provider takes.
turns:
  - calls: [{}]
  - error: {status: 400, message: The request could not be processed.}
  - prompt: That failed. Please try again.
    calls: [{}]
  - text: That is done.
