# yaml-language-server: $schema=../../schemas/contract.schema.json
name: create_ticket
version: 1
purpose: Hand a problem over to the support staff.
useWhen:
  - No other tool solves the problem, or the customer asks for a person.
notFor:
  - case: A problem that already has a ticket.
    use: get_ticket

idempotency: non_idempotent_write

input:
  type: object
  required: [subject, summary]
  properties:
    subject: { type: string, minLength: 1, maxLength: 120, description: The problem in one line. }
    summary:
      type: string
      minLength: 1
      maxLength: 4000
      x-sensitive: true
      description: What happened and what has been tried.
    priority: { type: string, enum: [low, normal, urgent], default: normal, description: How soon staff should act. }
    labels:
      type: object
      description: Facts that route the ticket, by name, such as carrier or product.
      maxProperties: 10
      additionalProperties: { type: string, maxLength: 80 }
output:
  type: object
  required: [ticket_id]
  properties:
    ticket_id: { $ref: ../_shared.yaml#/TicketId }

examples:
  - input:
      subject: Parcel marked as delivered but missing
      summary: The neighbours have been asked. The customer wants a call.
      labels: { carrier: post, product: teapot }
    output: { ticket_id: tkt_7 }
