import type {
  ChangeShippingAddressContext,
  ChangeShippingAddressExecutor,
  ChangeShippingAddressInput,
} from "../generated/index.js";
import { hasLeft, ownOrder } from "./_shared.js";
import type { Context } from "./context.js";

function check({ order_id }: ChangeShippingAddressInput, ctx: ChangeShippingAddressContext<Context>): void {
  if (hasLeft(ownOrder(ctx, order_id))) ctx.fail("ALREADY_SHIPPED");
}

export const changeShippingAddress: ChangeShippingAddressExecutor<Context> = {
  check,
  run(input, ctx) {
    const { shop } = ctx.context;
    const { order_id, address, courier_note } = input;
    return shop.transaction(() => {
      check(input, ctx);
      shop.change("UPDATE orders SET shipping_address = ? WHERE id = ?", JSON.stringify(address), order_id);
      // Null clears the note and absence keeps it, on every provider.
      if (courier_note !== undefined)
        shop.change("UPDATE orders SET courier_note = ? WHERE id = ?", courier_note, order_id);
      return { shipping_address: address };
    });
  },
};
