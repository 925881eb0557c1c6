import type { GetOrderContext, GetOrderExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const getOrder: GetOrderExecutor<Context> = {
  async run(_input, _ctx: GetOrderContext<Context>) {
    throw new Error("The executor of get_order has not been written yet.");
  },
};
