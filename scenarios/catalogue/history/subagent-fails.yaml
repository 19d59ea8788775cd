why: A sub-agent's request fails on every retry. The model that called it must get an error, and not an empty result.
turns:
  - calls: [{to: each}]
  - text: The helper failed.
subagent:
  - error: {status: 400, message: The request could not be processed.}
