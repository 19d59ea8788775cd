why: Some hosts finish a turn that has calls with the reason for a final answer, so the loop must look for calls, and not trust the reason.
needs:
  apis: [openai-chat]
  providers: [gemini, vertex, ollama, openrouter, generic]
turns:
  - calls: [{}]
    finish: stop
  - text: That is done.
