import type { VerifyCustomerContext, VerifyCustomerExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const verifyCustomer: VerifyCustomerExecutor<Context> = {
  async run(_input, _ctx: VerifyCustomerContext<Context>) {
    throw new Error("The executor of verify_customer has not been written yet.");
  },
};
