why: DeepSeek and Kimi put reasoning in a field that OpenAI lacks, and want it back on every turn that made calls.
needs:
  apis: [openai-chat]
  providers: [deepseek, moonshot]
  reasoning: true
turns:
  - reasoning: A tool can answer this, so I will call it.
    calls: [{}]
  - reasoning: One more call will settle it.
    calls: [{}]
  - text: Both steps are done.
