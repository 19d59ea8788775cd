why: A request overflows the window, and after the loop has made room another fails on every retry. The code that handles the overflow must still report that error.
needs: {compactions: 1}
turns:
  - calls: [{probe: large}, {}]
    may_trim: true
  - calls: [{}, {probe: large}]
    may_trim: true
  - overflow: true
    calls: [{}]
  - error: {status: 400, message: The request could not be processed.}
