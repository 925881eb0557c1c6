import type { ChangeShippingAddressContext, ChangeShippingAddressExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const changeShippingAddress: ChangeShippingAddressExecutor<Context> = {
  async run(_input, _ctx: ChangeShippingAddressContext<Context>) {
    throw new Error("The executor of change_shipping_address has not been written yet.");
  },
};
