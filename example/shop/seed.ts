/** The shop's tables. Each write that must not happen twice has a unique idempotency key. */
export const SCHEMA = `
  CREATE TABLE settings (in_maintenance INTEGER NOT NULL);
  CREATE TABLE customers (
    id TEXT PRIMARY KEY,
    first_name TEXT NOT NULL,
    email TEXT NOT NULL,
    postal_code TEXT NOT NULL,
    standing TEXT NOT NULL CHECK (standing IN ('good', 'locked', 'under_review')),
    verified_on TEXT
  );
  CREATE TABLE orders (
    id TEXT PRIMARY KEY,
    customer_id TEXT NOT NULL REFERENCES customers,
    status TEXT NOT NULL,
    placed_on TEXT NOT NULL,
    shipping_address TEXT NOT NULL,
    courier_note TEXT
  );
  CREATE TABLE items (
    order_id TEXT NOT NULL REFERENCES orders,
    name TEXT NOT NULL,
    quantity INTEGER NOT NULL,
    unit_price_cents INTEGER NOT NULL
  );
  CREATE TABLE payments (
    id TEXT PRIMARY KEY,
    order_id TEXT NOT NULL REFERENCES orders,
    amount_cents INTEGER NOT NULL,
    disputed INTEGER NOT NULL
  );
  CREATE TABLE refunds (
    number INTEGER PRIMARY KEY,
    id TEXT GENERATED ALWAYS AS ('ref_' || number),
    idempotency_key TEXT NOT NULL UNIQUE,
    payment_id TEXT NOT NULL REFERENCES payments,
    amount_cents INTEGER NOT NULL,
    reason TEXT NOT NULL,
    destination TEXT NOT NULL,
    note TEXT
  );
  CREATE TABLE vouchers (
    code TEXT PRIMARY KEY,
    idempotency_key TEXT NOT NULL UNIQUE,
    order_id TEXT NOT NULL REFERENCES orders,
    benefit TEXT NOT NULL,
    expires_on TEXT NOT NULL
  );
  CREATE TABLE tickets (
    number INTEGER PRIMARY KEY,
    id TEXT GENERATED ALWAYS AS ('tkt_' || number),
    idempotency_key TEXT NOT NULL UNIQUE,
    customer_id TEXT NOT NULL REFERENCES customers,
    subject TEXT NOT NULL,
    summary TEXT NOT NULL,
    priority TEXT NOT NULL,
    labels TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'open'
  );
  CREATE VIEW balances AS
    SELECT payments.*, amount_cents - (
      SELECT coalesce(sum(refunds.amount_cents), 0) FROM refunds WHERE payment_id = payments.id
    ) AS refundable_cents
    FROM payments;
`;

const address = (recipient: string): string =>
  `json_object('recipient', '${recipient}', 'street', 'Sample Street 1', 'city', 'Berlin',
               'postal_code', '10115', 'country', 'DE')`;

/** Made-up customers, with one case of each thing that can go wrong. */
export const ROWS = `
  INSERT INTO settings VALUES (0);
  INSERT INTO customers VALUES
    ('cus_7', 'Ada', 'ada@example.com', '10115', 'good', NULL),
    ('cus_8', 'Ben', 'ben@example.com', '10115', 'locked', NULL),
    ('cus_9', 'Cleo', 'cleo@example.com', '10115', 'under_review', NULL);
  INSERT INTO orders VALUES
    ('ord_1040', 'cus_7', 'shipped', '2026-09-14', ${address("Ada Example")}, NULL),
    ('ord_1041', 'cus_7', 'delivered', '2026-10-02', ${address("Ada Example")}, NULL),
    ('ord_1042', 'cus_7', 'delivered', '2026-11-03', ${address("Ada Example")}, NULL),
    ('ord_1043', 'cus_7', 'unpaid', '2026-11-20', ${address("Ada Example")}, 'Ring twice.'),
    ('ord_2001', 'cus_9', 'paid', '2026-11-21', ${address("Cleo Example")}, NULL);
  INSERT INTO items VALUES
    ('ord_1040', 'Kettle', 1, 6900),
    ('ord_1041', 'Tray', 1, 2500),
    ('ord_1042', 'Teapot', 1, 4500),
    ('ord_1042', 'Cup', 4, 600),
    ('ord_1043', 'Green tea', 2, 850),
    ('ord_2001', 'Samovar', 1, 32000);
  INSERT INTO payments VALUES
    ('pay_79', 'ord_1040', 6900, 1),
    ('pay_80', 'ord_1041', 2500, 0),
    ('pay_81', 'ord_1042', 6900, 0),
    ('pay_95', 'ord_2001', 32000, 0);
`;
