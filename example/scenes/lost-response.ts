import type { Scene } from "../desk.js";

// Less than half of the payment, so the shop's own balance would not stop a second one.
const REFUND = { payment_id: "pay_80", amount_cents: 1000, reason: "late", destination: "original_method" };

export const lostResponse: Scene = {
  title: "A refund whose response is lost is paid once",
  async play(desk) {
    await desk.customerSays("And ord_1041 was three weeks late. I would like 10 euros back.");
    await desk.modelCalls(["get_order", { order_id: "ord_1041" }]);
    await desk.modelCalls(["refund_payment", REFUND]);
    desk.shop.loseNextResponse();
    desk.transcript.line("network", "The shop will pay this refund, but its answer will not arrive.");
    await desk.staffApproves("finance");
    await desk.modelSays("I could not confirm that the refund went through.");

    await desk.customerSays("Then just do it again.");
    await desk.modelCalls(["refund_payment", REFUND]);
    await desk.modelSays("The first refund did go through, so I have not sent another.");
  },
};
