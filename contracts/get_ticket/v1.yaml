# yaml-language-server: $schema=../../schemas/contract.schema.json
name: get_ticket
version: 1
purpose: Read the state of a support ticket.
useWhen:
  - The customer asks what became of a problem that was handed to staff.
notFor:
  - case: A problem that has no ticket yet.
    use: create_ticket
doesNotReturn: The staff's internal notes.

idempotency: read_only
timeout: 5s

input:
  type: object
  required: [ticket_id]
  properties:
    ticket_id: { $ref: ../_shared.yaml#/TicketId }
output:
  type: object
  required: [subject, state, labels]
  properties:
    subject: { type: string, description: The problem in one line. }
    state: { type: string, enum: [open, waiting_for_customer, closed], description: Where the ticket stands. }
    labels:
      type: object
      description: Facts that route the ticket, by name.
      additionalProperties: { type: string }

errors:
  TICKET_NOT_FOUND:
    kind: RESOURCE_NOT_FOUND
    message: The customer has no ticket with this id.
    repair: Ask the customer for the id in the confirmation email.

examples:
  - input: { ticket_id: tkt_7 }
    output: { subject: Parcel marked as delivered but missing, state: open, labels: { carrier: post } }
