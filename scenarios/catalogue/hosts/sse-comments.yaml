why: Hosts keep a connection alive with comment lines, which make events that have no data to parse.
needs:
  apis: [openai-chat, openai-responses, anthropic]
  providers: [deepseek, openrouter, generic]
  stream: true
turns:
  - calls: [{}]
    habits: [sse-comments]
  - text: That is done.
