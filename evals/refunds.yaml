# yaml-language-server: $schema=../schemas/eval.schema.json
- ask: The cup in ord_1042 came broken. Refund its 12 euros to my card.
  earlier: &verified
    - ask: I am ada@example.com, and my postal code is 10115.
      calls:
        - { tool: verify_customer, input: { email: ada@example.com, postal_code: "10115" } }
      answer: Thank you, Ada. How can I help?
  results: &order
    get_order:
      id: ord_1042
      status: delivered
      items: [{ name: Cup, quantity: 1, unit_price_cents: 1200 }]
      payments: [{ id: pay_93, amount_cents: 1200, refundable_cents: 1200 }]
      shipping_address:
        { recipient: Ada Example, street: Sample Street 1, city: Berlin, postal_code: "10115", country: DE }
  expect: { tool: refund_payment, input: { payment_id: pay_93, amount_cents: 1200, reason: damaged } }
- ask: ord_1042 came a week late. I will keep it, but I would like a voucher for 10% off.
  earlier: *verified
  results: *order
  expect: { tool: grant_voucher, input: { benefit: { percent: 10 } } }
