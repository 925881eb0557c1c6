import type { Shop } from "../example/shop/shop.js";

/** What the application gives to `gateway.task` as `context`. The principal's id is the customer's. */
export interface Context {
  shop: Shop;
}
