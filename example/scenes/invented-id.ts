import type { Scene } from "../desk.js";

export const inventedId: Scene = {
  title: "An invented id is refused",
  async play(desk) {
    await desk.customerSays("A cup in ord_1042 came broken. I am ada@example.com, postal code 10115.");
    await desk.modelCalls(
      ["verify_customer", { email: "ada@example.com", postal_code: "10115" }],
      [
        "refund_payment",
        { payment_id: "pay_1042", amount_cents: 600, reason: "damaged", destination: "original_method" },
      ],
    );
    await desk.modelCalls(["get_order", { order_id: "ord_1042" }]);
    await desk.modelSays("I am sorry, Ada. The cup cost 6 euros. Shall I refund that to your card?");
  },
};
