# Both run for every commit, since pre-commit's file filters see neither a removed spec nor a protected file.
- id: specrun-lint
  name: specrun lint
  description: Fails if a spec is invalid or has a gap, such as a requirement with no criterion
  entry: packaging/pre-commit/run lint
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: specrun-diff
  name: specrun diff
  description: Fails if a criterion was loosened, changed or removed without a person's approval
  entry: packaging/pre-commit/run diff
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
