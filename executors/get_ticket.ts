import type { GetTicketContext, GetTicketExecutor, GetTicketOutput } from "../generated/index.js";
import type { Context } from "./context.js";

type Ticket = Omit<GetTicketOutput, "labels"> & { labels: string };

export const getTicket: GetTicketExecutor<Context> = {
  run({ ticket_id }, ctx: GetTicketContext<Context>) {
    const ticket = ctx.context.shop.row<Ticket>(
      "SELECT subject, state, labels FROM tickets WHERE id = ? AND customer_id = ?",
      ticket_id,
      ctx.principal.id,
    );
    if (!ticket) ctx.fail("TICKET_NOT_FOUND");
    return { ...ticket, labels: JSON.parse(ticket.labels) };
  },
};
