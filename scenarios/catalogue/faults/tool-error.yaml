why: One of two tools fails. The model must be told so, and must still get the other result.
turns:
  - calls: [{probe: fails, expect: {outcome: failure}}, {expect: {outcome: success}}]
    may_stop: true
  - text: One of the two worked.
