name: run_script
version: 1
purpose: Run one of the scripts in the project's package.json.
useWhen:
  - You want to test or build the project.
notFor:
  - { case: Any other command., use: run_shell }
idempotency: repeatable_write
timeout: 10m
input:
  type: object
  required: [script]
  properties:
    script: { type: string, description: The script's name., maxLength: 100, x-choices: true }
output: { $ref: "_shared.yaml#/Run" }
result: { maxBytes: 2000 }
