# yaml-language-server: $schema=../../schemas/contract.schema.json
name: refund_payment
version: 3
purpose: Refund part or all of a captured payment.
useWhen:
  - The customer asks for money back on an order that has been paid.
notFor:
  - case: An order that has not been paid yet.
    use: cancel_order
  - case: A gesture of goodwill that is not tied to a payment.
    use: grant_voucher
doesNotReturn: The date on which the money arrives.

idempotency:
  class: non_idempotent_write
  key: [payment_id]
  scope: conversation
  statusTool: get_order
dependsOn:
  - cancel_order
  - { tool: verify_customer, required: true }
parallel: false
approval: required
timeout: 10s

input:
  type: object
  required: [payment_id, amount_cents, reason, destination]
  properties:
    payment_id:
      type: string
      maxLength: 40
      description: Id of the payment, as get_order returned it.
      x-from: get_order.payments[].id
    amount_cents: { type: integer, minimum: 1, maximum: 1000000, description: Amount in euro cents. }
    reason: { $ref: ../_shared.yaml#/RefundReason }
    destination:
      type: string
      enum: [original_method, store_credit]
      description: Where the money goes, as the customer chose.
    note: { type: string, maxLength: 500, x-sensitive: true, description: Note for the finance team. }
output:
  type: object
  required: [refund_id]
  properties:
    refund_id: { type: string, description: Id of the new refund. }

errors:
  AMOUNT_TOO_HIGH:
    kind: INVALID_ARGUMENT
    message: The amount is more than is left on this payment.
    repair: Refund at most the refundable_cents that get_order reports.
  PAYMENT_DISPUTED:
    kind: CONFLICT
    message: This payment is under dispute and cannot be refunded.
  FRAUD_REVIEW:
    kind: CONFLICT
    message: This account is under review. A member of staff will be in touch.
    stop: true

examples:
  - input: { payment_id: pay_81, amount_cents: 500, reason: damaged, destination: original_method }
    output: { refund_id: ref_12 }

changes:
  - map: { field: reason, values: { broken: damaged } }
  - set: { field: destination, value: original_method }
  - narrow: note # The finance system keeps 500 characters.
  - rename: { from: id, to: refund_id }
    in: output
