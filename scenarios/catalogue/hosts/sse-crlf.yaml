why: Lines of server-sent events may end in CRLF, and a read may end between the two.
needs:
  apis: [openai-chat, openai-responses, anthropic, gemini]
  providers: [gemini, vertex, openrouter, generic]
  stream: true
turns:
  - calls: [{}]
    habits: [sse-crlf]
    split: characters
  - text: That is done.
