# yaml-language-server: $schema=../../schemas/contract.schema.json
name: change_shipping_address
version: 1
purpose: Send an order that has not been shipped to another address.
useWhen:
  - The customer has moved, or made a mistake in the address.
notFor:
  - case: A parcel that is already on its way.
    use: create_ticket

idempotency:
  class: idempotent_write
  statusTool: get_order
dependsOn:
  - { tool: verify_customer, required: true }
  - { tool: [get_order, search_orders], required: true }

input:
  type: object
  required: [order_id, address]
  properties:
    order_id:
      $ref: ../_shared.yaml#/OrderId
      x-from: [get_order.id, "search_orders.orders[].id"]
    address:
      $ref: ../_shared.yaml#/Address
      description: The whole new address.
    courier_note:
      type: [string, "null"]
      maxLength: 200
      x-sensitive: true
      description: Note for the courier. Null removes the present note; leaving this out keeps it.
output:
  type: object
  required: [shipping_address]
  properties:
    shipping_address: { $ref: ../_shared.yaml#/Address }

errors:
  ALREADY_SHIPPED:
    kind: CONFLICT
    message: This order has been shipped, so its address is final.

examples:
  - input:
      order_id: ord_1042
      address: { recipient: Ada Example, street: Other Road 9, city: Hamburg, postal_code: "20095", country: DE }
      courier_note: null
