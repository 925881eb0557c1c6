# Schemas that several contracts use. A file whose name starts with `_` is not a contract.
OrderId:
  type: string
  pattern: ^ord_[0-9a-z]{1,24}$
  description: Id of the order, such as ord_1042.

TicketId:
  type: string
  pattern: ^tkt_[0-9a-z]{1,24}$
  description: Id of the ticket, such as tkt_7.

OrderStatus:
  type: string
  enum: [unpaid, paid, shipped, delivered, cancelled]
  description: How far the order has come.

RefundReason:
  type: string
  enum: [damaged, wrong_item, late, changed_mind]
  description: Why the customer gets money back.

Address:
  type: object
  description: A postal address.
  x-sensitive: true
  required: [recipient, street, city, postal_code, country]
  properties:
    recipient: { type: string, minLength: 1, maxLength: 100, description: Full name of the recipient. }
    street: { type: string, minLength: 1, maxLength: 200, description: Street and house number. }
    city: { type: string, minLength: 1, maxLength: 100, description: City or town. }
    postal_code: { type: string, minLength: 1, maxLength: 12, description: Postal code as written locally. }
    country: { type: string, pattern: "^[A-Z]{2}$", description: "ISO 3166-1 alpha-2 code, such as DE." }
