import type { Scene } from "../desk.js";

const TICKET = { subject: "Wants a call", summary: "Ada asks to be called about ord_1043." };

export const doubt: Scene = {
  title: "A repeat that may be a retry waits for the model to confirm it",
  async play(desk) {
    await desk.customerSays("Please have someone call me about ord_1043.");
    await desk.modelCalls(["create_ticket", TICKET]);
    desk.transcript.line("network", "The chat breaks off before the model replies.");
    desk.shop.change("UPDATE tickets SET state = 'closed'");
    desk.transcript.line("staff", "Support calls, reaches nobody, and closes the ticket.");

    await desk.customerSays("Hello? I still need that call.");
    await desk.modelCalls(["create_ticket", TICKET]);
    await desk.modelCalls(["get_ticket", { ticket_id: "tkt_1" }]);
    await desk.modelCalls(["create_ticket", TICKET]);
    await desk.modelSays("Your first ticket was closed, so I have opened another: tkt_2.");
  },
};
