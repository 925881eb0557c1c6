import type { VerifyCustomerContext, VerifyCustomerExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

interface Customer {
  first_name: string;
  email: string;
  postal_code: string;
  standing: string;
}

export const verifyCustomer: VerifyCustomerExecutor<Context> = {
  run({ email, postal_code }, ctx: VerifyCustomerContext<Context>) {
    const { shop } = ctx.context;
    const { id } = ctx.principal;
    return shop.transaction(() => {
      const customer = shop.row<Customer>("SELECT * FROM customers WHERE id = ?", id);
      if (customer?.standing === "locked") ctx.fail("ACCOUNT_LOCKED");
      // The error does not say which of the two was wrong.
      if (customer?.email !== email.toLowerCase() || customer.postal_code !== postal_code.trim()) {
        ctx.fail("DETAILS_DO_NOT_MATCH");
      }
      shop.change("UPDATE customers SET verified_on = date('now') WHERE id = ?", id);
      return { customer_id: id, first_name: customer.first_name };
    });
  },
};
