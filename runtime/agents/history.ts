import type { AgentInputItem } from "@openai/agents";
import { deciderOf } from "../frameworks/approver.js";
import { noteOf, type Pause, withoutNote } from "./notes.js";
import type { CallItem, Link, ResultItem } from "./types.js";

type History = readonly AgentInputItem[];

export function isCall(item: AgentInputItem): item is CallItem {
  return item.type === "function_call";
}

export function isResult(item: AgentInputItem): item is ResultItem {
  return item.type === "function_call_result";
}

export function idsOf(items: readonly (CallItem | ResultItem)[]): string[] {
  return items.map(({ callId }) => callId);
}

/** The pause of the model's latest turn, if the SDK has answered all that it was given and none of the rest. */
export function openPause(history: History): { pause: Pause; hasMovedOn: boolean } | undefined {
  const pause = pausesOf(history).at(-1);
  if (!pause) return undefined;
  const later = history.slice(history.findLastIndex((item) => belongsTo(pause, item)) + 1);
  const answered = idsOf(history.filter(isResult));
  const held = idsOf(pause.held);
  const isOpen =
    pause.order.every((id) => answered.includes(id) !== held.includes(id)) &&
    !later.some((item) => isCall(item) || hasRole(item, "assistant"));
  return isOpen ? { pause, hasMovedOn: later.some((item) => hasRole(item, "user")) } : undefined;
}

/**
 * A history as the model made it: each turn in one piece, with its results in order. What still waited when the
 * conversation went on is denied, and gets a result.
 */
export async function restored(link: Link, given: History): Promise<AgentInputItem[]> {
  let history = [...given];
  for (const pause of pausesOf(given)) {
    const turn = history.filter((item) => belongsTo(pause, item));
    const [calls, results] = [turn.filter(isCall), turn.filter(isResult)];
    const isLeft = results.length < pause.order.length;
    for (const left of isLeft ? await link.host.abandon(pause.ticket, deciderOf(link)) : []) {
      const { id: callId, name, result: output } = left;
      if (idsOf(results).includes(callId)) continue;
      results.push({ type: "function_call_result", callId, name, status: "completed", output });
      if (idsOf(calls).includes(callId)) continue;
      const held = pause.held.find((call) => call.callId === callId);
      calls.push(held ?? { type: "function_call", callId, name, arguments: String(left.arguments) });
    }
    const inOrder = (items: (CallItem | ResultItem)[]): AgentInputItem[] =>
      items.sort((a, b) => pause.order.indexOf(a.callId) - pause.order.indexOf(b.callId));
    // The results stay behind anything else that the response had.
    const firstResult = turn.find(isResult) ?? turn.at(-1);
    history = history.flatMap((item) => [
      ...(item === turn[0] ? inOrder(calls) : belongsTo(pause, item) ? [] : [item]),
      ...(item === firstResult ? inOrder(results) : []),
    ]);
  }
  return history.map((item) => (isCall(item) ? withoutNote(item) : item));
}

/** Of each turn that has paused, the latest pause. */
function pausesOf(history: History): Pause[] {
  const pauses = history.filter(isCall).flatMap((call) => noteOf(call).pause ?? []);
  return [...new Map(pauses.map((pause) => [pause.order[0], pause])).values()];
}

function belongsTo({ order }: Pause, item: AgentInputItem): boolean {
  return (isCall(item) || isResult(item)) && order.includes(item.callId);
}

function hasRole(item: AgentInputItem, role: string): boolean {
  return "role" in item && item.role === role;
}
