const WRITE = `ctx.context.shop.change("INSERT INTO settings VALUES (0)");`;
const before = (text, added) => [text, `${added} ${text}`];
const RECONCILE = /reconcile: .*/;
const CONVERTER = "(euros) => Math.round(euros * 100)";

/** What is wrong, the executor, an edit to its source, and a part of the name of the test that must fail. */
export const FAULTS = [
  ["a read that writes", "get_order", before("return {", WRITE), "as it is read-only"],
  [
    "a read that writes after it has answered",
    "get_ticket",
    before("return {", `setTimeout(() => { try { ${WRITE} } catch {} });`),
    "as it is read-only",
  ],
  [
    "a read that writes when it finds nothing",
    "get_ticket",
    ['ctx.fail("TICKET_NOT_FOUND");', `{ ${WRITE} ctx.fail("TICKET_NOT_FOUND"); }`],
    "fails with TICKET_NOT_FOUND",
  ],
  ["a doubled idempotent write", "cancel_order", before("return { status", WRITE), "when run again"],
  [
    "an idempotent write that appends",
    "change_shipping_address",
    ["courier_note = ?", "courier_note = courier_note || ?"],
    "when run again",
  ],
  [
    "an idempotent write that is safe only through its key",
    "cancel_order",
    before(
      "return { status",
      `if (globalThis.lastKey !== ctx.idempotencyKey) ${WRITE} globalThis.lastKey = ctx.idempotencyKey;`,
    ),
    "even under a new key",
  ],
  [
    "a resent write that ignores its key",
    "grant_voucher",
    [/ctx\.idempotencyKey,([\s\S]*)findVoucher\(ctx\) as/, 'crypto.randomUUID(),$1{ code: "SORRY-1" } as'],
    "twice under one key",
  ],
  [
    "a resent write that takes the call's id for its key",
    "grant_voucher",
    [/idempotencyKey/g, "callId"],
    "twice under one key",
  ],
  [
    "a resent write that throws at a key that it knows",
    "grant_voucher",
    [" ON CONFLICT (idempotency_key) DO NOTHING", ""],
    "twice under one key",
  ],
  [
    "a write that does nothing",
    "create_ticket",
    before("return shop.transaction", 'return { ticket_id: "tkt_1" };'),
    "succeeds",
  ],
  ["a write to the wrong rows", "cancel_order", ["WHERE id = ?", "WHERE id >= ?"], "succeeds"],
  [
    "a write of the wrong amount",
    "refund_payment",
    [/^ {8}amount_cents,/m, "amount_cents * 10,"],
    "succeeds",
  ],
  [
    "fail after a commit",
    "verify_customer",
    before("return shop.transaction", `if (email.startsWith("eve")) ${WRITE}`),
    "fails with DETAILS_DO_NOT_MATCH",
  ],
  [
    "fail after a commit, where check usually refuses first",
    "cancel_order",
    before("return shop.transaction", `if (hasLeft(ownOrder(ctx, input.order_id))) ${WRITE}`),
    "fails with ALREADY_SHIPPED",
  ],
  [
    "a check that writes",
    "grant_voucher",
    before("ownOrder(ctx, order_id);", WRITE),
    "changes nothing in check",
  ],
  [
    "a reconcile that denies a commit",
    "create_ticket",
    [RECONCILE, 'reconcile: () => ({ state: "failed" }),'],
    "truth in reconcile",
  ],
  [
    "a reconcile that claims a commit",
    "grant_voucher",
    [RECONCILE, 'reconcile: () => ({ state: "succeeded", output: { code: "SORRY-1" } }),'],
    "truth in reconcile",
  ],
  [
    "a reconcile that finds the wrong record",
    "refund_payment",
    ["() => findRefund(ctx)", '() => findRefund(ctx) && { refund_id: "ref_99" }'],
    "truth in reconcile",
  ],
  [
    "a reconcile with a malformed output",
    "refund_payment",
    ["() => findRefund(ctx)", "() => findRefund(ctx) && { id: 1 }"],
    "truth in reconcile",
  ],
  [
    "a reconcile that ignores the key",
    "create_ticket",
    ["() => findTicket(ctx)", '() => ctx.context.shop.row("SELECT id AS ticket_id FROM tickets")'],
    "truth in reconcile",
  ],
  [
    "a reconcile that writes",
    "create_ticket",
    ["() => findTicket(ctx)", `() => { ${WRITE} return findTicket(ctx); }`],
    "truth in reconcile",
  ],
  [
    "a reconcile that throws",
    "create_ticket",
    [RECONCILE, 'reconcile: () => { throw new Error("Not written yet."); },'],
    "truth in reconcile",
  ],
  [
    "a write that ignores its key, so that a retry doubles it",
    "create_ticket",
    [/ctx\.idempotencyKey,([\s\S]*)findTicket\(ctx\) as/, 'crypto.randomUUID(),$1{ ticket_id: "tkt_1" } as'],
    "takes effect once",
  ],
  ["an output that lacks a field", "get_order", [/items: .*/, ""], "succeeds"],
  ["an output of the wrong type", "get_ticket", ["JSON.parse(ticket.labels)", "ticket.labels"], "succeeds"],
  [
    "a write whose output is no member of its enum",
    "cancel_order",
    ['{ status: "cancelled" }', '{ status: "canceled" }'],
    "succeeds",
  ],
  [
    "a valid output that is wrong",
    "search_orders",
    ["quantity * unit_price_cents", "unit_price_cents"],
    "succeeds",
  ],
  [
    "a result that goes to an overlapping call",
    "get_order",
    [
      "run({ order_id }, ctx: GetOrderContext<Context>) {",
      "async run(input, ctx) { globalThis.current = input; await 0; const { order_id } = globalThis.current;",
    ],
    "overlapping calls",
  ],
  [
    "a sensitive input in error details",
    "refund_payment",
    [
      /function check\(\{ payment_id,([\s\S]*)\{ refundable_cents \}\)/,
      "function check({ note, payment_id,$1{ note })",
    ],
    "fails with AMOUNT_TOO_HIGH",
  ],
  [
    "a stored secret in error details",
    "verify_customer",
    ['"DETAILS_DO_NOT_MATCH"', '"DETAILS_DO_NOT_MATCH", { hint: "Try " + customer.postal_code }'],
    "fails with DETAILS_DO_NOT_MATCH",
  ],
  [
    "another customer's record",
    "get_order",
    ["findOrder(ctx, order_id)", 'ctx.context.shop.row("SELECT * FROM orders WHERE id = ?", order_id)'],
    "fails with ORDER_NOT_FOUND",
  ],
  [
    "a rule that is not kept",
    "refund_payment",
    ["if (payment.disputed)", "if (false)"],
    "fails with PAYMENT_DISPUTED",
  ],
  [
    "the wrong declared error",
    "verify_customer",
    ['"ACCOUNT_LOCKED"', '"DETAILS_DO_NOT_MATCH"'],
    "fails with ACCOUNT_LOCKED",
  ],
  ["an undeclared error", "get_ticket", ['"TICKET_NOT_FOUND"', '"NOT_FOUND"'], "fails with TICKET_NOT_FOUND"],
  [
    "an exception in place of a declared error",
    "get_order",
    ['ctx.fail("SHOP_UNAVAILABLE")', 'throw new Error("Down.")'],
    "fails with SHOP_UNAVAILABLE",
  ],
  [
    "an unfilled stub",
    "grant_voucher",
    before("return shop.transaction", 'throw new Error("grant_voucher is not implemented.");'),
    "succeeds",
  ],
  [
    "a converter that does not round",
    "refund_payment",
    [CONVERTER, "(euros) => euros * 100"],
    "to the newest version",
  ],
  [
    "a converter that is wrong at a bound",
    "refund_payment",
    [CONVERTER, "(euros) => Math.round(euros) * 100"],
    "to the newest version",
  ],
  [
    "a converter that answers text",
    "refund_payment",
    [CONVERTER, "(euros) => (euros * 100).toFixed(0)"],
    "to the newest version",
  ],
  [
    "an unfilled converter",
    "refund_payment",
    [CONVERTER, '() => { throw new Error("Not implemented."); }'],
    "to the newest version",
  ],
  [
    "a converter that is not repeatable",
    "refund_payment",
    [CONVERTER, "() => (globalThis.serial = (globalThis.serial ?? 0) + 1)"],
    "to the newest version",
  ],
  [
    "a converter that loses a cent",
    "refund_payment",
    [CONVERTER, "(euros) => Math.floor(euros * 100)"],
    "as they were meant",
  ],
];
