why: The space after a field's colon is optional in server-sent events, and a loop that matches on it sees no events.
needs:
  apis: [openai-chat, openai-responses, anthropic]
  providers: [moonshot, openrouter, generic]
  stream: true
turns:
  - calls: [{}]
    habits: [sse-no-space]
  - text: That is done.
