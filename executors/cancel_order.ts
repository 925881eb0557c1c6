import type { CancelOrderContext, CancelOrderExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const cancelOrder: CancelOrderExecutor<Context> = {
  async run(_input, _ctx: CancelOrderContext<Context>) {
    throw new Error("The executor of cancel_order has not been written yet.");
  },
};
