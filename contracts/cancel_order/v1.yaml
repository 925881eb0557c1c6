# yaml-language-server: $schema=../../schemas/contract.schema.json
name: cancel_order
version: 1
purpose: Cancel an order that has not been shipped.
useWhen:
  - The customer no longer wants an order that is unpaid or paid.
notFor:
  - case: Giving money back; cancelling alone moves none.
    use: refund_payment

idempotency:
  class: idempotent_write
  statusTool: get_order
dependsOn:
  - { tool: verify_customer, required: true }

input:
  type: object
  required: [order_id]
  properties:
    order_id:
      $ref: ../_shared.yaml#/OrderId
      x-from: [get_order.id, "search_orders.orders[].id"]
output:
  type: object
  required: [status]
  properties:
    status: { $ref: ../_shared.yaml#/OrderStatus }

errors:
  ALREADY_SHIPPED:
    kind: CONFLICT
    message: This order has been shipped and can no longer be cancelled.

examples:
  - input: { order_id: ord_1042 }
    output: { status: cancelled }
