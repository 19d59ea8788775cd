---
version: 2
synthetic: true
interactions:
- id: 0
  request:
    method: POST
    url: https://generativelanguage.googleapis.com/v1beta/models/gemini-3.5-flash:generateContent
    host: generativelanguage.googleapis.com
    proto: HTTP/1.1
    proto_major: 1
    proto_minor: 1
    content_length: 285
    headers:
      Content-Type:
      - application/json
    body: '{"contents":[{"role":"user","parts":[{"text":"Weather in Paris and Tokyo?"}]}],"tools":[{"functionDeclarations":[{"name":"get_weather","description":"Gives the weather in a city.","parametersJsonSchema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}]}]}'
  response:
    proto: HTTP/1.1
    proto_major: 1
    proto_minor: 1
    content_length: 595
    headers:
      Content-Type:
      - application/json
    body: '{"candidates":[{"content":{"parts":[{"functionCall":{"name":"get_weather","args":{"city":"Paris"}},"thoughtSignature":"Eu+/P8YZ4y/12gyKZTtCOUqizAxQlY0DmHE5PNVa9DwiOHGBbsaBF8rUdg=="},{"functionCall":{"name":"get_weather","args":{"city":"Tokyo"}}}],"role":"model"},"finishReason":"STOP","finishMessage":"Model generated function call(s).","index":0}],"usageMetadata":{"promptTokenCount":72,"candidatesTokenCount":10,"totalTokenCount":82,"promptTokensDetails":[{"modality":"TEXT","tokenCount":72}],"serviceTier":"standard"},"modelVersion":"gemini-3.5-flash","responseId":"JuOliUNKsgKgH7BpbwadhjJK"}'
    chunks: 595+0s
    duration: 0s
    status: 200 OK
    code: 200
- id: 1
  request:
    method: POST
    url: https://generativelanguage.googleapis.com/v1beta/models/gemini-3.5-flash:generateContent
    host: generativelanguage.googleapis.com
    proto: HTTP/1.1
    proto_major: 1
    proto_minor: 1
    content_length: 714
    headers:
      Content-Type:
      - application/json
    body: '{"contents":[{"role":"user","parts":[{"text":"Weather in Paris and Tokyo?"}]},{"role":"model","parts":[{"functionCall":{"name":"get_weather","args":{"city":"Paris"}},"thoughtSignature":"Eu+/P8YZ4y/12gyKZTtCOUqizAxQlY0DmHE5PNVa9DwiOHGBbsaBF8rUdg=="},{"functionCall":{"name":"get_weather","args":{"city":"Tokyo"}}}]},{"role":"user","parts":[{"functionResponse":{"name":"get_weather","response":{"output":"Mild in Paris."}}},{"functionResponse":{"name":"get_weather","response":{"output":"Mild in Tokyo."}}}]}],"tools":[{"functionDeclarations":[{"name":"get_weather","description":"Gives the weather in a city.","parametersJsonSchema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}]}]}'
  response:
    proto: HTTP/1.1
    proto_major: 1
    proto_minor: 1
    content_length: 360
    headers:
      Content-Type:
      - application/json
    body: '{"candidates":[{"content":{"parts":[{"text":"Mild in both."}],"role":"model"},"finishReason":"STOP","index":0}],"usageMetadata":{"promptTokenCount":179,"candidatesTokenCount":4,"totalTokenCount":183,"promptTokensDetails":[{"modality":"TEXT","tokenCount":179}],"serviceTier":"standard"},"modelVersion":"gemini-3.5-flash","responseId":"c3RUANDGNmE5dTgHCUQ2EIhF"}'
    chunks: 360+0s
    duration: 0s
    status: 200 OK
    code: 200
