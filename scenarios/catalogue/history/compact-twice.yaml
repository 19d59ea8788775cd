why: The window fills up twice in one task. The second summary must cover the first, and the user's task must still be there after both.
needs: {compactions: 2}
turns:
  - calls: [{probe: large}]
    may_trim: true
  - calls: [{probe: large}]
    may_trim: true
    usage: {percent: 99}
  - calls: [{probe: large}]
    may_trim: true
  - calls: [{probe: large}]
    may_trim: true
    usage: {percent: 99}
  - text: All of that is done.
