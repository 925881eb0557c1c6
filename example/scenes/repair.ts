import type { Scene } from "../desk.js";

export const repair: Scene = {
  title: "Bad arguments are repaired in one turn",
  async play(desk) {
    await desk.customerSays("What have you delivered to me since September?");
    await desk.modelCalls(["search_orders", { status: "deliverd", placed_after: "September" }]);
    await desk.modelCalls(["search_orders", { status: "delivered", placed_after: "2026-08-31" }]);
    await desk.modelSays("Two orders: ord_1042 and ord_1041.");
  },
};
