import { clip } from "../../../runtime/arguments/clip.js";
import type { PersonDecision } from "../../../runtime/ledger/records.js";
import type { CallView } from "../../../runtime/ledger/views.js";
import { table } from "../../diagnostics/table.js";
import { signed, timeOf } from "./text.js";
import type { ToolNames } from "./tool-names.js";

const MAX_CELL = 40;
const MAX_LISTED_INPUT = 300;

const DECISIONS: Record<PersonDecision["decision"], string> = {
  approved: "approved",
  denied: "denied",
  succeeded: "settled as succeeded",
  failed: "settled as failed",
  reviewed: "reviewed",
};

/** A call as JSON. Lists end up in logs, so only `show` gives what is sensitive, or was withheld from the model. */
export function listed(call: CallView): CallView {
  const input = call.input === undefined ? undefined : call.maskedInput;
  return {
    ...call,
    input,
    output: call.outputMayBeSensitive ? undefined : call.output,
    rawOutput: undefined,
  };
}

export function stateOf({ state, live }: CallView): string {
  return live && state === "outcome_unknown" ? `${state} (may still be running)` : state;
}

export function decisionFields(decisions: readonly PersonDecision[]): [string, string][] {
  return decisions.map((one) => ["decision", `${DECISIONS[one.decision]} ${signed(one, one.note)}`]);
}

export function maskedText({ maskedInput }: Pick<CallView, "maskedInput">): string {
  return JSON.stringify(maskedInput) ?? "not recorded in masked form";
}

/** Under each waiting call stands what an approver must read. */
export function callTable(
  calls: readonly CallView[],
  names: ToolNames,
  maxInput = MAX_LISTED_INPUT,
): string[] {
  const [header = "", ...rows] = table([
    [
      "ID",
      "TOOL",
      "STATE",
      "PRINCIPAL",
      "CREATED",
      calls.some(({ needs }) => needs === "approval") ? "EXPIRES" : "",
    ],
    ...calls.map((call) => [
      call.id,
      names.label(call),
      stateOf(call),
      clip(call.principal, MAX_CELL),
      timeOf(call.createdAt),
      call.needs === "approval" && call.approval ? timeOf(call.approval.expiresAt) : "",
    ]),
  ]);
  const below = (call: CallView): string[] => {
    if (call.needs !== "approval") return [];
    const [whole, warning] = [maskedText(call), call.approval?.warning];
    const input = clip(whole, maxInput);
    return [
      `  input: ${input}${input === whole ? "" : " (cut short; `show` gives all of it)"}`,
      ...(warning ? [`  warning: ${warning}`] : []),
    ];
  };
  return [header, ...calls.flatMap((call, index) => [rows[index] as string, ...below(call)])];
}
