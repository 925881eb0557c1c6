import type { GrantVoucherContext, GrantVoucherExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const grantVoucher: GrantVoucherExecutor<Context> = {
  async run(_input, _ctx: GrantVoucherContext<Context>) {
    throw new Error("The executor of grant_voucher has not been written yet.");
  },
};
