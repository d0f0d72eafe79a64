# These criteria try what `.ci/package` has built, so they are a project of their own. `.ci/run` runs them.
defaults:
  sandbox: true
  timeout: 3m
  env:
    CHECKOUT: ${SPECRUN_ROOT}/../..
    DIST: ${SPECRUN_ROOT}/../../target/dist
strict: true
policy: { doubts: revise }
