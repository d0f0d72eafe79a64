exclude:
  # Each example is a project of its own; tests/it/examples.rs runs them.
  - examples
  # This guide needs python3; an ignored test in tests/it/manual.rs runs it.
  - docs/guides/test-an-api.md
  # This one needs pytest, and runs in the same way.
  - docs/guides/use-your-tests.md
  # And this one needs Playwright.
  - docs/guides/test-a-page.md
  - tests/ledger-v1
  - tests/ledger-v1-approved
  - tests/pinned
unmarked: [README.md]
strict: true
policy: { doubts: revise }
