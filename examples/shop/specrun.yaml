defaults:
  timeout: 10s
policy: { doubts: revise }
