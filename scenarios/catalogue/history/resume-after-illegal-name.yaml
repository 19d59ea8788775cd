why: The model invents a tool with a dot in its name, and the user then asks again. A loop that uses previous_response_id may be refused for that name only later, when it sends the whole history.
turns:
  - calls: [{name: multi_tool_use.parallel, invalid: true, arguments: {tool_uses: []}, expect: {outcome: failure}}]
    may_stop: true
  - text: That did not work.
  - prompt: Please try another way.
    calls: [{}]
  - text: That worked.
