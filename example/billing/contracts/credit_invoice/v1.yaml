name: credit_invoice
version: 1
purpose: Credit part or all of an invoice to the customer.
idempotency: non_idempotent_write
approval: required
backend: { name: billing }
input:
  type: object
  required: [invoice_id, amount_cents]
  properties:
    invoice_id: { type: string, pattern: "^inv_[0-9]+$", description: Id of the invoice. }
    amount_cents: { type: integer, minimum: 1, description: Amount in cents. }
    reason: { enum: [overcharged, outage, goodwill], default: goodwill, description: Why it is credited. }
output:
  type: object
  required: [credit_id]
  properties:
    credit_id: { type: integer, description: Id of the credit note. }
errors:
  INVOICE_NOT_FOUND:
    kind: RESOURCE_NOT_FOUND
    message: The customer has no invoice with this id.
    repair: Ask the customer for the id.
  TOO_MUCH:
    kind: INVALID_ARGUMENT
    message: That is more than is left on the invoice.
    repair: Credit at most left_cents.
examples:
  - input: { invoice_id: inv_1, amount_cents: 500, reason: outage }
