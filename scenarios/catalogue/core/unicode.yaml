why: A read can end inside a character, which garbles the arguments of a loop that decodes each read by itself.
turns:
  - calls: [{generate: unicode}]
    split: characters
  - text: That is done.
