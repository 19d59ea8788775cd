why: The loop compacts while results wait to be sent, and the user later asks again. Calls that it kept must be saved with their results.
needs: {compactions: 1}
turns:
  - calls: [{}]
  - calls: [{}]
    usage: {percent: 99}
  - calls: [{}]
  - text: That is done.
  - prompt: Now do the next part.
    text: That is done too.
