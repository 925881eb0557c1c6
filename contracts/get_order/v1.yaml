# yaml-language-server: $schema=../../schemas/contract.schema.json
name: get_order
version: 1
purpose: Read one order with its items, payments and shipping address.
useWhen:
  - The customer asks about an order and its id is known.
  - Before a refund, to learn the payment's id and how much is left on it.
notFor:
  - case: Finding an order without its id.
    use: search_orders
doesNotReturn: Card numbers or the parcel's current location.

idempotency: read_only
timeout: 5s

input:
  type: object
  required: [order_id]
  properties:
    order_id: { $ref: ../_shared.yaml#/OrderId }
output:
  type: object
  required: [id, status, items, payments, shipping_address]
  properties:
    id: { $ref: ../_shared.yaml#/OrderId }
    status: { $ref: ../_shared.yaml#/OrderStatus }
    items:
      type: array
      description: What was ordered.
      items:
        type: object
        required: [name, quantity, unit_price_cents]
        properties:
          name: { type: string, description: Name of the product. }
          quantity: { type: integer, minimum: 1, description: Number of pieces. }
          unit_price_cents: { type: integer, minimum: 0, description: Price of one piece in euro cents. }
    payments:
      type: array
      description: Captured payments; empty while the order is unpaid.
      items:
        type: object
        required: [id, amount_cents, refundable_cents]
        properties:
          id: { type: string, description: Id of the payment. }
          amount_cents: { type: integer, minimum: 1, description: Amount paid in euro cents. }
          refundable_cents: { type: integer, minimum: 0, description: Amount not yet refunded in euro cents. }
    shipping_address: { $ref: ../_shared.yaml#/Address }

errors:
  ORDER_NOT_FOUND:
    kind: RESOURCE_NOT_FOUND
    message: The customer has no order with this id.
    repair: Find the id with search_orders.
  SHOP_UNAVAILABLE:
    kind: TEMPORARY_UNAVAILABLE
    message: The order system is not answering.

examples:
  - input: { order_id: ord_1042 }
    output:
      id: ord_1042
      status: paid
      items:
        - { name: Teapot, quantity: 1, unit_price_cents: 4500 }
      payments:
        - { id: pay_81, amount_cents: 4500, refundable_cents: 4500 }
      shipping_address:
        { recipient: Ada Example, street: Sample Street 1, city: Berlin, postal_code: "10115", country: DE }
