why: A limit on the number of messages shows only in a long task. A loop that drops old messages must keep the user's task, and must not leave a result without its call.
turns:
  - calls: [{}]
    repeat: 50
    may_trim: true
  - text: All fifty are done.
