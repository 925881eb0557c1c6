name: get_invoice
version: 1
purpose: Read one of the customer's invoices.
idempotency: read_only
backend: { name: billing }
input:
  type: object
  required: [invoice_id]
  properties:
    invoice_id: { type: string, pattern: "^inv_[0-9]+$", description: Id of the invoice. }
output:
  type: object
  required: [total_cents, credited_cents]
  properties:
    total_cents: { type: integer, description: What was billed. }
    credited_cents: { type: integer, description: What has been credited so far. }
errors:
  INVOICE_NOT_FOUND:
    kind: RESOURCE_NOT_FOUND
    message: The customer has no invoice with this id.
    repair: Ask the customer for the id.
examples:
  - input: { invoice_id: inv_1 }
