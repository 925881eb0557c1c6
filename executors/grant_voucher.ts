import type { GrantVoucherContext, GrantVoucherExecutor, GrantVoucherOutput } from "../generated/index.js";
import { ownOrder, reconcileBy } from "./_shared.js";
import type { Context } from "./context.js";

function findVoucher({
  context,
  idempotencyKey,
}: GrantVoucherContext<Context>): GrantVoucherOutput | undefined {
  return context.shop.row("SELECT code FROM vouchers WHERE idempotency_key = ?", idempotencyKey);
}

// The contract's key and scope make this one action for each order, in whatever conversation. A key that comes
// again gets its first voucher, which is what lets the contract say `resend: true`.
export const grantVoucher: GrantVoucherExecutor<Context> = {
  check({ order_id }, ctx) {
    ownOrder(ctx, order_id);
  },
  run({ order_id, benefit, valid_days }, ctx) {
    const { shop } = ctx.context;
    return shop.transaction(() => {
      shop.change(
        `INSERT INTO vouchers (code, idempotency_key, order_id, benefit, expires_on)
         VALUES ('SORRY-' || hex(randomblob(6)), ?, ?, ?, date('now', ?)) ON CONFLICT (idempotency_key) DO NOTHING`,
        ctx.idempotencyKey,
        order_id,
        JSON.stringify(benefit),
        `+${valid_days} days`,
      );
      return findVoucher(ctx) as GrantVoucherOutput;
    });
  },
  reconcile: (_input, ctx) => reconcileBy(ctx, () => findVoucher(ctx)),
};
