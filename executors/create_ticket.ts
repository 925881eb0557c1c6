import type { CreateTicketContext, CreateTicketExecutor } from "../generated/index.js";
import type { Context } from "./context.js";

export const createTicket: CreateTicketExecutor<Context> = {
  async run(_input, _ctx: CreateTicketContext<Context>) {
    throw new Error("The executor of create_ticket has not been written yet.");
  },
};
