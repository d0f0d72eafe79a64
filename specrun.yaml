# Each example is a project of its own; tests/it/examples.rs runs them.
exclude: [examples, tests/ledger-v1, tests/ledger-v1-approved, tests/pinned]
strict: true
