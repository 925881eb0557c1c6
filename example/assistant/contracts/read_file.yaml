name: read_file
version: 1
tags: [files]
purpose: Read one text file of the project.
useWhen:
  - You need to see code before you change it.
notFor:
  - { case: Seeing how a page looks., use: take_screenshot }
doesNotReturn: Line numbers.
idempotency: read_only
input:
  type: object
  required: [path]
  properties:
    path: { $ref: "_shared.yaml#/Path" }
output:
  type: string
  description: The file's text.
# The model rewrites what it has read, so it must never get a part for the whole.
result: { maxBytes: 100000, overflow: refuse }
errors:
  NO_SUCH_FILE:
    kind: RESOURCE_NOT_FOUND
    message: The project has no such file.
    repair: Give a `path` that exists, from the project's root.
