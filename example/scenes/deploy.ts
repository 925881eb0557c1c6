import type { Scene } from "../desk.js";
import { CURRENT_RELEASE, FIRST_RELEASE } from "../releases.js";

export const deploy: Scene = {
  title: "A conversation crosses a deploy",
  async play(desk) {
    desk.transcript.line(
      "server",
      "A new chat reaches a server that still has version 1 of refund_payment, in euros.",
    );
    desk.startConversation();
    await desk.deploy(FIRST_RELEASE);
    await desk.customerSays("Ada again (ada@example.com, 10115). The teapot's lid in ord_1042 is chipped.");
    await desk.modelCalls(
      ["verify_customer", { email: "ada@example.com", postal_code: "10115" }],
      ["get_order", { order_id: "ord_1042" }],
    );
    await desk.modelCalls(["refund_payment", { payment_id: "pay_81", amount: 4.35, reason: "broken" }]);

    desk.transcript.line("server", "Version 3 is deployed: it takes cents, other reasons and a destination.");
    await desk.deploy(CURRENT_RELEASE);
    await desk.staffApproves("finance");
    const paid = desk.shop.row("SELECT amount_cents, reason, destination FROM refunds ORDER BY number DESC");
    desk.transcript.line(
      "shop",
      `Its executor was given ${JSON.stringify(paid)}. The model still speaks version 1.`,
    );
    await desk.modelSays("I have refunded 4.35 euros for the lid.");
  },
};
