name: write_file
version: 1
title: Write a file
tags: [files]
owner: developer-tools
purpose: Create a text file of the project, or replace all of its text.
useWhen:
  - You have read the file and know what it should say.
notFor:
  - { case: Moving or deleting files., use: run_shell }
idempotency: idempotent_write
annotations: { destructiveHint: true, openWorldHint: false }
providerOptions:
  anthropic: { cache_control: { type: ephemeral } }
input:
  type: object
  required: [path, text]
  properties:
    path: { $ref: "_shared.yaml#/Path" }
    text: { type: string, description: The whole new text., maxLength: 100000 }
output:
  type: string
  description: A confirmation.
errors:
  NO_SUCH_FOLDER:
    kind: RESOURCE_NOT_FOUND
    message: The project has no such folder.
    repair: Check the path, or create the folder first.
  NOT_A_FILE:
    kind: CONFLICT
    message: That is a folder, a link or a name that no file can have.
    repair: Give the `path` of a plain file.
