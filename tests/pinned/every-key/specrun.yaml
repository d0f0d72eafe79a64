specs: ["*.spec.md"]
exclude: [drafts]
prepare: test -f golden.txt
path: [data]
cargo: false
shell: bash
interpreters: { awk: awk -f }
defaults: { env: { LANG: C } }
ids: { LEX: requirement }
checks:
  size: { scan: grep -c Hello golden.txt, score: '(\d+)' }
types: { tool: [size-1] }
check-inputs: { tests-pass: [test -f golden.txt] }
signers: allowed_signers
on-done: echo done
on-block: echo blocked
