---
version: 2
synthetic: true
interactions:
- id: 0
  request:
    method: POST
    url: https://api.openai.com/v1/chat/completions
    host: api.openai.com
    proto: HTTP/1.1
    proto_major: 1
    proto_minor: 1
    content_length: 302
    headers:
      Content-Type:
      - application/json
    body: '{"model":"gpt-5.2","messages":[{"role":"user","content":"Weather in Paris and Tokyo?"}],"tools":[{"type":"function","function":{"name":"get_weather","description":"Gives the weather in a city.","parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}}],"stream":true}'
  response:
    proto: HTTP/1.1
    proto_major: 1
    proto_minor: 1
    content_length: 4964
    headers:
      Content-Type:
      - text/event-stream; charset=utf-8
      X-Request-Id:
      - req_steptwo
    body: |+
      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"role":"assistant","content":"","refusal":null},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":"Let me"},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":" check"},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":" both."},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"call_Ejdol4OFPkTkmwO9M1pZvZ2V","type":"function","function":{"name":"get_weather","arguments":""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":1,"id":"call_P9Q354BaWjGr3F6VE3BczrCs","type":"function","function":{"name":"get_weather","arguments":""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"{\"cit"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":1,"function":{"arguments":"{\"cit"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"y\":\"P"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":1,"function":{"arguments":"y\":\"T"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"aris\""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":1,"function":{"arguments":"okyo\""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":1,"function":{"arguments":"}"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-yVrwHdW2aPFQDI0BlHWM4SxO","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{},"logprobs":null,"finish_reason":"tool_calls"}],"obfuscation":"x"}

      data: [DONE]

    chunks: 4964+0s
    duration: 0s
    status: 200 OK
    code: 200
- id: 1
  request:
    method: POST
    url: https://api.openai.com/v1/chat/completions
    host: api.openai.com
    proto: HTTP/1.1
    proto_major: 1
    proto_minor: 1
    content_length: 801
    headers:
      Content-Type:
      - application/json
    body: '{"model":"gpt-5.2","messages":[{"role":"user","content":"Weather in Paris and Tokyo?"},{"role":"assistant","content":"Let me check both.","tool_calls":[{"id":"call_Ejdol4OFPkTkmwO9M1pZvZ2V","type":"function","function":{"name":"get_weather","arguments":"{\"city\":\"Paris\"}"}},{"id":"call_P9Q354BaWjGr3F6VE3BczrCs","type":"function","function":{"name":"get_weather","arguments":"{\"city\":\"Tokyo\"}"}}]},{"role":"tool","tool_call_id":"call_Ejdol4OFPkTkmwO9M1pZvZ2V","content":"Mild in Paris."},{"role":"tool","tool_call_id":"call_P9Q354BaWjGr3F6VE3BczrCs","content":"Mild in Tokyo."}],"tools":[{"type":"function","function":{"name":"get_weather","description":"Gives the weather in a city.","parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}}],"stream":true}'
  response:
    proto: HTTP/1.1
    proto_major: 1
    proto_minor: 1
    content_length: 1767
    headers:
      Content-Type:
      - text/event-stream; charset=utf-8
      X-Request-Id:
      - req_steptwo
    body: |+
      data: {"id":"chatcmpl-c1Y6988KiQVjAOIH2avVWuB4","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"role":"assistant","content":"","refusal":null},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-c1Y6988KiQVjAOIH2avVWuB4","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":"Mild"},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-c1Y6988KiQVjAOIH2avVWuB4","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":" in "},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-c1Y6988KiQVjAOIH2avVWuB4","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":"both"},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-c1Y6988KiQVjAOIH2avVWuB4","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":"."},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-c1Y6988KiQVjAOIH2avVWuB4","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5.2","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{},"logprobs":null,"finish_reason":"stop"}],"obfuscation":"x"}

      data: [DONE]

    chunks: 1767+0s
    duration: 0s
    status: 200 OK
    code: 200
