# yaml-language-server: $schema=../../schemas/contract.schema.json
name: refund_payment
version: 1
purpose: Refund part or all of a captured payment to the method that paid it.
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
  required: [payment_id, amount, reason]
  properties:
    payment_id:
      type: string
      maxLength: 40
      description: Id of the payment, as get_order returned it.
      x-from: get_order.payments[].id
    amount: { type: number, minimum: 0.01, maximum: 10000, multipleOf: 0.01, description: Amount in euros. }
    reason:
      type: string
      enum: [broken, wrong_item, late, changed_mind]
      description: Why the customer gets money back.
    note: { type: string, maxLength: 2000, x-sensitive: true, description: Note for the finance team. }
    send_receipt: { type: boolean, default: true, description: Whether to email a receipt. }
output:
  type: object
  required: [id]
  properties:
    id: { type: string, description: Id of the new refund. }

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
  - input: { payment_id: pay_81, amount: 5, reason: broken }
    output: { id: ref_12 }
