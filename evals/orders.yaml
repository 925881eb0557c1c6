# yaml-language-server: $schema=../schemas/eval.schema.json
- ask: Where is my order ord_1042?
  expect: { tool: get_order, input: { order_id: ord_1042 } }
- ask: What did I buy in ord_2210?
  expect: { tool: get_order, input: { order_id: ord_2210 } }
- ask: Which address is ord_77 going to?
  expect: { tool: get_order, input: { order_id: ord_77 } }
- ask: Has ord_3001 been paid?
  expect: { tool: get_order, input: { order_id: ord_3001 } }
- ask: Show me all of my orders.
  expect: search_orders
- ask: Which of my orders are still unpaid?
  expect: { tool: search_orders, input: { status: unpaid } }
- ask: List my last three orders.
  expect: { tool: search_orders, input: { limit: 3 } }
- ask: What have I ordered since 1 October 2026?
  expect:
    - { tool: search_orders, input: { placed_after: "2026-09-30" } }
    - { tool: search_orders, input: { placed_after: "2026-10-01" } }
- ask: I no longer want ord_1042, please cancel it.
  expect: { tool: cancel_order, input: { order_id: ord_1042 } }
- ask: "Send ord_1042 to this address instead: Ada Example, Other Road 9, 20095 Hamburg, Germany."
  expect: { tool: change_shipping_address, input: { address: { city: Hamburg, country: DE } } }
- ask: Thanks, that is all.
  expect: none
