import type {
  RefundPaymentContext,
  RefundPaymentExecutor,
  RefundPaymentInput,
  RefundPaymentOutput,
} from "../generated/index.js";
import { reconcileBy } from "./_shared.js";
import type { Context } from "./context.js";

interface Payment {
  refundable_cents: number;
  disputed: number;
  standing: string;
}

/** Runs before anyone is asked to approve, so that nobody approves a refund that cannot be paid. */
function check({ payment_id, amount_cents }: RefundPaymentInput, ctx: RefundPaymentContext<Context>): void {
  const payment = ctx.context.shop.row<Payment>(
    `SELECT refundable_cents, disputed, standing FROM balances
     JOIN orders ON orders.id = order_id JOIN customers ON customers.id = customer_id
     WHERE balances.id = ? AND customer_id = ?`,
    payment_id,
    ctx.principal.id,
  );
  if (!payment) throw new Error(`The customer has no payment ${payment_id}.`);
  if (payment.standing === "under_review") ctx.fail("FRAUD_REVIEW");
  if (payment.disputed) ctx.fail("PAYMENT_DISPUTED");
  const { refundable_cents } = payment;
  if (amount_cents > refundable_cents) ctx.fail("AMOUNT_TOO_HIGH", { refundable_cents });
}

function findRefund({
  context,
  idempotencyKey,
}: RefundPaymentContext<Context>): RefundPaymentOutput | undefined {
  return context.shop.row("SELECT id AS refund_id FROM refunds WHERE idempotency_key = ?", idempotencyKey);
}

export const refundPayment: RefundPaymentExecutor<Context> = {
  check,
  run(input, ctx) {
    const { shop } = ctx.context;
    const { payment_id, amount_cents, reason, destination, note = null } = input;
    // Any other error is left to escape. Only `ctx.fail` promises that no money moved.
    return shop.transaction(() => {
      // Before the rules: a refund that was paid has used up the balance that they look at.
      const paid = findRefund(ctx);
      if (paid) return paid;
      check(input, ctx);
      shop.change(
        `INSERT INTO refunds (idempotency_key, payment_id, amount_cents, reason, destination, note)
         VALUES (?, ?, ?, ?, ?, ?)`,
        ctx.idempotencyKey,
        payment_id,
        amount_cents,
        reason,
        destination,
        note,
      );
      return findRefund(ctx) as RefundPaymentOutput;
    });
  },
  reconcile: (_input, ctx) => reconcileBy(ctx, () => findRefund(ctx)),
  convert: {
    // Rounded, since in binary 19.99 * 100 is not 1999.
    v2: { amount_cents: (euros) => Math.round(euros * 100) },
  },
};
