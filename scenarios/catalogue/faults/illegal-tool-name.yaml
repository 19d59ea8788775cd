why: GPT models invent a tool with a dot in its name. Some providers then refuse a history that holds that name, though their own model wrote it.
turns:
  - calls: [{name: multi_tool_use.parallel, invalid: true, arguments: {tool_uses: []}, expect: {outcome: failure}}, {}]
    may_stop: true
  - text: One of the two worked.
