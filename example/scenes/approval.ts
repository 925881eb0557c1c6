import type { Scene } from "../desk.js";

export const approval: Scene = {
  title: "A refund waits for a person",
  async play(desk) {
    await desk.customerSays("Yes, please.");
    await desk.modelCalls([
      "refund_payment",
      { payment_id: "pay_81", amount_cents: 600, reason: "damaged", destination: "original_method" },
    ]);
    await desk.staffApproves("finance");
    await desk.modelSays("The 6 euros are on their way.");
  },
};
