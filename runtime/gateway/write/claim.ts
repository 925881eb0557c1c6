import { randomUUID } from "node:crypto";
import type { Verdict, Write } from "../../ledger/decide.js";
import { recordClaim } from "../../ledger/transitions.js";
import { type Delivery, recordFor, type ValidCall } from "../state/call.js";
import type { ClearedWrite } from "../state/decision.js";
import { changeConversation } from "../state/session.js";

/** Stages the records that make this delivery the one that runs. They commit together or not at all. */
export function claimWrite(
  call: ValidCall,
  write: Write,
  delivery: Delivery,
  { idempotencyKey, repeats, predecessor }: Verdict & { do: "run" },
): ClearedWrite {
  const { session, tool } = call;
  const { transaction } = delivery;
  const { identity, digests, lane } = write;
  const newest = tool.newest.contract.version;
  const claimed = recordClaim(
    transaction,
    { ...recordFor(call, delivery), input: { version: newest, text: write.inputText } },
    {
      token: randomUUID(),
      idempotencyKey,
      identity,
      digests,
      lane,
      leaseUntil: transaction.now + tool.policy.timeoutMs + session.services.limits.leaseMs,
      repeats: repeats.length > 0 ? repeats : undefined,
    },
    predecessor,
  );
  const { id } = claimed;
  for (const { action } of [write, ...write.aliases.filter((alias) => alias.claimed)])
    transaction.put("action", action, session.keys.owner, { call: id });
  changeConversation(session, transaction, (conversation) => {
    const lastWrite = write.idempotent ? id : undefined;
    if (lane === undefined)
      return conversation.lastWrite === lastWrite ? conversation : { ...conversation, lastWrite };
    const open = conversation.open.filter((entry) => entry.lane !== lane || repeats.includes(entry.call));
    const after = { ...conversation, lastWrite, open: [...open, { lane, call: id }] };
    if (!write.unpinned) return after;
    const others = (after.unpinned ?? []).filter(
      (entry) => entry.tool !== tool.name || entry.newest !== newest,
    );
    return { ...after, unpinned: [...others, { tool: tool.name, newest, call: id }] };
  });
  return { do: "write", call, claimed, readAt: delivery.readAt };
}
