# yaml-language-server: $schema=../schemas/eval.schema.json
- ask: What became of my ticket tkt_7?
  expect: { tool: get_ticket, input: { ticket_id: tkt_7 } }
- ask: Is tkt_31 still open?
  expect: { tool: get_ticket, input: { ticket_id: tkt_31 } }
- ask: Your website charged me twice and then crashed. I want to talk to a person.
  expect: create_ticket
- ask: The courier was rude to my neighbour. Please pass this on to your staff.
  expect: create_ticket
