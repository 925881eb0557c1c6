# yaml-language-server: $schema=../../schemas/contract.schema.json
name: search_orders
version: 1
purpose: List the customer's orders, newest first.
useWhen:
  - The customer does not know the id of the order.
notFor:
  - case: An order whose id is known.
    use: get_order
doesNotReturn: Items, payments or addresses.

idempotency: read_only
timeout: 5s

input:
  type: object
  properties:
    status:
      $ref: ../_shared.yaml#/OrderStatus
      description: Only orders in this state.
    placed_after: { type: string, format: date, description: Only orders placed after this day (UTC). }
    limit: { type: integer, minimum: 1, maximum: 50, default: 10, description: Greatest number of orders to list. }
output:
  type: object
  required: [orders]
  properties:
    orders:
      type: array
      description: The matching orders; empty if there are none.
      items:
        type: object
        required: [id, status, placed_on, total_cents]
        properties:
          id: { $ref: ../_shared.yaml#/OrderId }
          status: { $ref: ../_shared.yaml#/OrderStatus }
          placed_on: { type: string, format: date, description: Day on which it was placed (UTC). }
          total_cents: { type: integer, minimum: 0, description: Total in euro cents. }

examples:
  - input: { status: paid, limit: 5 }
    output:
      orders:
        - { id: ord_1042, status: paid, placed_on: "2026-11-03", total_cents: 4500 }
