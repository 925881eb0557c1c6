# yaml-language-server: $schema=../../schemas/contract.schema.json
name: grant_voucher
version: 1
purpose: Give the customer a voucher to make up for trouble with an order, once for each order.
useWhen:
  - An order came late or went wrong, and the customer keeps the goods.
notFor:
  - case: Returning money that was paid.
    use: refund_payment

idempotency:
  class: non_idempotent_write
  key: [order_id]
  scope: principal
  resend: true
dependsOn:
  - { tool: verify_customer, required: true }

input:
  type: object
  required: [order_id, benefit]
  properties:
    order_id:
      $ref: ../_shared.yaml#/OrderId
      x-from: get_order.id
    benefit:
      description: What the voucher is worth.
      oneOf:
        - type: object
          description: A fixed amount off the next order.
          required: [kind, amount_cents]
          properties:
            kind: { const: amount, description: Marks a fixed amount. }
            amount_cents: { type: integer, minimum: 100, maximum: 2000, description: Amount in euro cents. }
        - type: object
          description: A share off the next order.
          required: [kind, percent]
          properties:
            kind: { const: percent, description: Marks a share. }
            percent: { type: integer, minimum: 1, maximum: 20, description: Discount in percent. }
    valid_days: { type: integer, minimum: 7, maximum: 365, default: 90, description: Days until it expires. }
output:
  type: object
  required: [code]
  properties:
    code: { type: string, x-sensitive: true, description: Code to enter at checkout. }

examples:
  - input: { order_id: ord_1042, benefit: { kind: percent, percent: 10 } }
    output: { code: SORRY-4821 }
