why: A refusal is a 200 with nothing in it. The loop must say so, neither asking again for ever nor returning an empty answer.
needs: {apis: [openai-chat, openai-responses, anthropic, gemini, bedrock]}
turns:
  - calls: [{}]
  - finish: refusal
    may_stop: true
