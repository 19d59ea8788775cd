why: A tool may return nothing, and a serialiser that omits empty fields then sends a result without its content.
turns:
  - calls: [{probe: empty}]
  - text: That is done.
