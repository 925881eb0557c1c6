name: take_screenshot
version: 1
purpose: Show how one HTML file of the project looks in a browser.
useWhen:
  - You have changed a page and want to check it.
notFor:
  - { case: Seeing a page's source., use: read_file }
doesNotReturn: What lies below the first screen.
idempotency: read_only
defer: true
input:
  type: object
  required: [path]
  properties:
    path: { $ref: "_shared.yaml#/Path" }
output:
  type: string
  description: What the image shows.
attachments: [image/png]
errors:
  NO_SUCH_FILE:
    kind: RESOURCE_NOT_FOUND
    message: The project has no such file.
    repair: Give a `path` that exists, from the project's root.
  NO_BROWSER:
    kind: RESOURCE_NOT_FOUND
    message: No browser is set up.
