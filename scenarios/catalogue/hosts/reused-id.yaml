why: Some hosts number calls afresh in each turn, so an id that was seen before is still a new call.
needs:
  apis: [openai-chat]
  providers: [moonshot, openrouter, generic]
turns:
  - calls: [{id: call_0}]
  - calls: [{id: call_0}]
  - text: Both steps are done.
