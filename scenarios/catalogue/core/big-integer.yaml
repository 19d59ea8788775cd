why: An integer past 2^53 loses its last digit in a float64, so the tool acts on another id than the model gave.
needs: {exact_numbers: true}
turns:
  - calls: [{generate: big-integer}]
  - text: That is done.
