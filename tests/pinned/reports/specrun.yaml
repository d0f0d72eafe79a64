cargo: false
checks:
  greets: { run: grep -q Hello greeting.txt }
  waves: { run: grep -q Goodbye greeting.txt }
