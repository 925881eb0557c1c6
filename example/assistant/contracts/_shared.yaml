Path:
  type: string
  description: A file's path from the project's root, such as src/sum.js.
  minLength: 1
  maxLength: 1024

Run:
  type: object
  description: How the command ended.
  required: [exit_code, log]
  properties:
    exit_code: { type: integer, description: "0 for success, and -1 if a signal ended it." }
    log: { type: string, description: Its standard output and standard error. }
