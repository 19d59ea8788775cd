why: Some hosts finish a turn that has calls with the reason for a final answer, so the calls must decide.
needs:
  apis: [openai-chat]
  providers: [gemini, vertex, ollama, openrouter, generic]
turns:
  - calls: [{}]
    finish: stop
  - text: That is done.
