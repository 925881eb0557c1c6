import type { Ledger } from "../../ledger/ledger.js";
import { type CallRecord, isLive, isWaiting, needsSettling, OPEN_LABELS } from "../../ledger/records.js";
import type { Catalogue } from "../tools/catalogue.js";

/** A call that needs a person, as `toolc ledger list` shows it. */
export interface BacklogEntry {
  readonly id: string;
  readonly needs: "approval" | "settling" | "review";
  /** Its name today, where the catalogue has it. */
  readonly tool: string;
  readonly ageMs: number;
}

export async function readBacklog(ledger: Ledger, catalogue: Catalogue): Promise<BacklogEntry[]> {
  const { now, records } = await ledger.scan({ kind: "call", labels: OPEN_LABELS });
  const names = new Map(Array.from(catalogue.tools.keys(), (name) => [catalogue.firstName(name), name]));
  return records.flatMap(({ body }) => {
    const call = body as CallRecord;
    const needs = needsOf(call, now);
    const tool = names.get(call.tool) ?? call.tool;
    return needs ? { id: call.id, needs, tool, ageMs: now - call.createdAt } : [];
  });
}

function needsOf(call: CallRecord, now: number): BacklogEntry["needs"] | undefined {
  if (call.doubles) return "review";
  if (call.state === "pending_approval" && isWaiting(call, now)) return "approval";
  const isRunning = call.state === "executing" && isLive(call, now);
  return needsSettling(call) && !isRunning ? "settling" : undefined;
}
