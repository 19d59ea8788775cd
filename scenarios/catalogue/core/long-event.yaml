why: One event can be longer than 64 KiB, where a line scanner with the default buffer gives up, often without an error.
turns:
  - calls: [{generate: long}]
    chunk: 1000000
  - text: That is done.
