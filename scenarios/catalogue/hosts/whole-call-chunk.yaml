why: Whole calls can share a chunk with the finish reason, and are lost if the loop stops reading at the reason.
needs:
  apis: [openai-chat]
  providers: [gemini, vertex, ollama, mistral, groq, openrouter, generic]
  stream: true
turns:
  - calls: [{}, {}]
    habits: [whole-call-chunk]
  - text: That is done.
