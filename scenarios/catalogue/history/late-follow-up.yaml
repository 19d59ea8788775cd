why: The user asks again after several rounds with text beside their calls. A loop that shows a routing model only the latest messages must not begin them with a call or a result.
turns:
  - text: Let me look.
    calls: [{}]
    repeat: 4
  - text: Those are done.
  - prompt: Thank you. Is there anything else?
    text: No, that is all.
