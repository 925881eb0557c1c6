name: run_shell
version: 1
purpose: Run a shell command in the project's root, once the user has approved it.
useWhen:
  - No other tool can do what is needed.
notFor:
  - { case: Testing or building., use: run_script }
idempotency: repeatable_write
approval: required
timeout: 10m
input:
  type: object
  required: [command]
  properties:
    command: { type: string, description: "One command line, such as git status.", maxLength: 4000 }
output: { $ref: "_shared.yaml#/Run" }
result: { maxBytes: 2000 }
