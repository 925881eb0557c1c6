import type { RefundPaymentContext, RefundPaymentExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const refundPayment: RefundPaymentExecutor<Context> = {
  async run(_input, _ctx: RefundPaymentContext<Context>) {
    throw new Error("The executor of refund_payment has not been written yet.");
  },
};
