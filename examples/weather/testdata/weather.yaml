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
    content_length: 298
    headers:
      Accept:
      - application/json
      Content-Type:
      - application/json
      X-Stainless-Retry-Count:
      - '0'
    body: '{"messages":[{"content":"Weather in Paris and Tokyo?","role":"user"}],"model":"gpt-5","tools":[{"function":{"name":"get_weather","description":"Get the weather in a city.","parameters":{"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}},"type":"function"}],"stream":true}'
  response:
    proto: HTTP/1.1
    proto_major: 1
    proto_minor: 1
    content_length: 4066
    headers:
      Content-Type:
      - text/event-stream; charset=utf-8
      X-Request-Id:
      - req_steptwo
    body: |+
      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"role":"assistant","content":null,"refusal":null},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"call_rqN0wl9AmBGWseeO9FQrtQwG","type":"function","function":{"name":"get_weather","arguments":""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"{\"cit"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"y\":\"P"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"aris\""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":1,"id":"call_lyvPVwE2XQLK7VmgHICwMeRj","type":"function","function":{"name":"get_weather","arguments":""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":1,"function":{"arguments":"{\"cit"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":1,"function":{"arguments":"y\":\"T"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":1,"function":{"arguments":"okyo\""}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"tool_calls":[{"index":1,"function":{"arguments":"}"}}]},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-Dg4PoNfScSgi2cYNyNyYnf4h","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{},"logprobs":null,"finish_reason":"tool_calls"}],"obfuscation":"x"}

      data: [DONE]

    chunks: 3943+16us 123+25us
    duration: 15.353ms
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
    content_length: 786
    headers:
      Accept:
      - application/json
      Content-Type:
      - application/json
      X-Stainless-Retry-Count:
      - '0'
    body: '{"messages":[{"content":"Weather in Paris and Tokyo?","role":"user"},{"tool_calls":[{"id":"call_rqN0wl9AmBGWseeO9FQrtQwG","function":{"arguments":"{\"city\":\"Paris\"}","name":"get_weather"},"type":"function"},{"id":"call_lyvPVwE2XQLK7VmgHICwMeRj","function":{"arguments":"{\"city\":\"Tokyo\"}","name":"get_weather"},"type":"function"}],"role":"assistant"},{"content":"18°C and clear in Paris","tool_call_id":"call_rqN0wl9AmBGWseeO9FQrtQwG","role":"tool"},{"content":"18°C and clear in Tokyo","tool_call_id":"call_lyvPVwE2XQLK7VmgHICwMeRj","role":"tool"}],"model":"gpt-5","tools":[{"function":{"name":"get_weather","description":"Get the weather in a city.","parameters":{"properties":{"city":{"type":"string"}},"required":["city"],"type":"object"}},"type":"function"}],"stream":true}'
  response:
    proto: HTTP/1.1
    proto_major: 1
    proto_minor: 1
    content_length: 1756
    headers:
      Content-Type:
      - text/event-stream; charset=utf-8
      X-Request-Id:
      - req_steptwo
    body: |+
      data: {"id":"chatcmpl-naxjRr0aOzsGPwW8JHRFG0Z0","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"role":"assistant","content":"","refusal":null},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-naxjRr0aOzsGPwW8JHRFG0Z0","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":"Both"},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-naxjRr0aOzsGPwW8JHRFG0Z0","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":" are"},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-naxjRr0aOzsGPwW8JHRFG0Z0","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":" don"},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-naxjRr0aOzsGPwW8JHRFG0Z0","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{"content":"e."},"logprobs":null,"finish_reason":null}],"obfuscation":"x"}

      data: {"id":"chatcmpl-naxjRr0aOzsGPwW8JHRFG0Z0","object":"chat.completion.chunk","created":1767225600,"model":"gpt-5","service_tier":"default","system_fingerprint":"fp_0000000000","choices":[{"index":0,"delta":{},"logprobs":null,"finish_reason":"stop"}],"obfuscation":"x"}

      data: [DONE]

    chunks: 1756+1.385ms
    duration: 25.773ms
    status: 200 OK
    code: 200
