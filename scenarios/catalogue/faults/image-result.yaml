why: On an API whose results cannot hold an image, loops add a user message for it, which must not come between two results.
needs: {parallel: true}
turns:
  - calls: [{probe: image}, {}]
  - text: Both are done.
