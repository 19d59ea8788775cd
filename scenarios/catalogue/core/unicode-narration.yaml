why: Text with accents, quotes and line breaks must come back as it was said, wherever a read happens to end.
turns:
  - text: "Checking \"Zürich\" 🌦\nOne moment."
    calls: [{}]
    split: characters
  - text: That is done.
