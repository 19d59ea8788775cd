why: A proxy can end a stream cleanly in the middle of a call. Most SDKs raise nothing, so the loop must look for the finish reason.
needs: {stream: true}
turns:
  - text: Let me look that up.
    calls: [{}]
    break: end
  - calls: [{}]
  - text: That is done.
