import type { CreateTicketContext, CreateTicketExecutor, CreateTicketOutput } from "../generated/index.js";
import { reconcileBy } from "./_shared.js";
import type { Context } from "./context.js";

function findTicket({
  context,
  idempotencyKey,
}: CreateTicketContext<Context>): CreateTicketOutput | undefined {
  return context.shop.row("SELECT id AS ticket_id FROM tickets WHERE idempotency_key = ?", idempotencyKey);
}

export const createTicket: CreateTicketExecutor<Context> = {
  run({ subject, summary, priority, labels = {} }, ctx) {
    const { shop } = ctx.context;
    return shop.transaction(() => {
      shop.change(
        `INSERT INTO tickets (idempotency_key, customer_id, subject, summary, priority, labels)
         VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (idempotency_key) DO NOTHING`,
        ctx.idempotencyKey,
        ctx.principal.id,
        subject,
        summary,
        priority,
        JSON.stringify(labels),
      );
      return findTicket(ctx) as CreateTicketOutput;
    });
  },
  reconcile: (_input, ctx) => reconcileBy(ctx, () => findTicket(ctx)),
};
