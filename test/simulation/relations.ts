import { TOOLS } from "./contracts.js";
import { NEVER } from "./world.js";

export const sameInput = (a, b) => a.item === b.item && a.memo === b.memo;

const sameTool = (a, b) => a.principal === b.principal && a.tool === b.tool;

/** The same values of the key, or else the same arguments, whatever the scope. */
export const sameMeaning = (a, b) =>
  sameTool(a, b) && (TOOLS[a.tool].key ? a.input.item === b.input.item : sameInput(a.input, b.input));

export const sameConversation = (a, b) => a.principal === b.principal && a.conversation === b.conversation;

export function sameAction(a, b) {
  const { scope } = TOOLS[a.tool];
  if (scope === "call") return a === b;
  if (!sameMeaning(a, b)) return false;
  return scope === "principal" || (sameConversation(a, b) && (scope === "conversation" || a.task === b.task));
}

/** Whether one of them has to wait while the other is unsettled. */
export const blocks = (a, b) =>
  sameAction(a, b) || (sameConversation(a, b) && (TOOLS[a.tool].key ? sameMeaning(a, b) : sameTool(a, b)));

export const tookEffect = (run) => run.committed < NEVER;

/** Its own process cannot have vouched for the outcome in time. */
export const wasUnknown = (run) => run.slow || run.end === undefined || run.end === "throws";

/** Its own process knew the outcome in time, and nothing kept that from the ledger. */
export const wasClear = (run) =>
  !wasUnknown(run) && !run.handling.troubled && !run.handling.died && !run.call.settledByHand;

/** The model hears that an earlier call did the work. */
export const tellsOfEarlier = ({ replayed, code, call, result }) =>
  (replayed && call.runs.length === 0) ||
  code === "ALREADY_DONE" ||
  code === "CONFLICT" ||
  (code === "LEDGER_UNAVAILABLE" && result.includes("has succeeded"));

/** A redelivery may be answered otherwise. */
export const isProvisional = ({ state, code }) =>
  state === "pending_approval" ||
  state === "outcome_unknown" ||
  code === "HELD" ||
  code === "LEDGER_UNAVAILABLE";
