defaults:
  timeout: 30s
policy: { doubts: revise }
