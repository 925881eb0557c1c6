import type { GetTicketContext, GetTicketExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const getTicket: GetTicketExecutor<Context> = {
  async run(_input, _ctx: GetTicketContext<Context>) {
    throw new Error("The executor of get_ticket has not been written yet.");
  },
};
