import type { Executors } from "../generated/index.js";
import { cancelOrder } from "./cancel_order.js";
import { changeShippingAddress } from "./change_shipping_address.js";
import type { Context } from "./context.js";
import { createTicket } from "./create_ticket.js";
import { getOrder } from "./get_order.js";
import { getTicket } from "./get_ticket.js";
import { grantVoucher } from "./grant_voucher.js";
import { refundPayment } from "./refund_payment.js";
import { searchOrders } from "./search_orders.js";
import { verifyCustomer } from "./verify_customer.js";

// This folder is yours. `toolc generate` only adds a stub and an entry for each new tool.
export const executors: Executors<Context> = {
  cancel_order: cancelOrder,
  change_shipping_address: changeShippingAddress,
  create_ticket: createTicket,
  get_order: getOrder,
  get_ticket: getTicket,
  grant_voucher: grantVoucher,
  refund_payment: refundPayment,
  search_orders: searchOrders,
  verify_customer: verifyCustomer,
};
