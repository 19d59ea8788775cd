why: A tool's deadline passes. A loop that abandons the prompt at that point must still leave a result for each call.
turns:
  - calls: [{probe: timeout}, {}]
  - prompt: That took too long. Please try again.
    calls: [{}]
  - text: That is done.
