import type { IdempotencyClass, ResultPolicy, Scope } from "../../../runtime/core/contract.js";
import { listOf } from "../../../runtime/values/describe.js";
import type { VersionEntry } from "../model.js";
import { hrefOf } from "./route.js";

export const CLASSES: Record<IdempotencyClass, string> = {
  read_only: "Read only",
  idempotent_write: "Idempotent write",
  repeatable_write: "Repeatable write",
  non_idempotent_write: "Non-idempotent write",
};

const SCOPES: Record<Scope, string> = {
  call: "within one call",
  task: "within a task",
  conversation: "within a conversation",
  principal: "for one principal, in any conversation",
};

export function figure(amount: number): string {
  return amount.toLocaleString("en");
}

export function counted(amount: number, noun: string): string {
  return `${figure(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Where a long name may break. */
export function wordsOf(name: string): string[] {
  return name.split(/(?<=[_.-])|(?<=[a-z])(?=[A-Z])/);
}

export interface ToolLink {
  name: string;
  href: string;
}

export function linkTo(name: string, at?: string): ToolLink {
  return { name, href: hrefOf({ tool: name, at }) };
}

export function describePolicy({
  policy,
  defer,
}: VersionEntry): { term: string; text: string; tools?: ToolLink[] }[] {
  const { idempotency, approval, parallel, timeoutMs, attempts, dependsOn, attachments, result } = policy;
  const { key, scope, statusTool, resend, assumed } = idempotency;
  const sameness = key?.length ? listOf(key, "and") : "arguments";
  return [
    { term: "Class", text: CLASSES[idempotency.class] + (assumed ? " (assumed)" : "") },
    idempotency.class === "non_idempotent_write"
      ? { term: "Duplicate", text: `A call with the same ${sameness}, ${SCOPES[scope]}` }
      : { term: "Repeat", text: "Always runs" },
    ...(resend ? [{ term: "Resend", text: "Under the same key, when the outcome is unknown" }] : []),
    ...(statusTool ? [{ term: "Unknown outcome", text: "The model asks", tools: [linkTo(statusTool)] }] : []),
    { term: "Approval", text: approval === "required" ? "Required for each call" : "Not required" },
    ...dependsOn.map(({ tools, required }) => ({
      term: required ? "Needs first" : "Runs after",
      text: "",
      tools: tools.map((name) => linkTo(name)),
    })),
    { term: "In a turn", text: parallel ? "May overlap other calls" : "Runs alone" },
    { term: "Limits", text: `${timeoutMs / 1000} s, ${counted(attempts, "attempt")}` },
    ...(result ? [{ term: "Result", text: describeResult(result) }] : []),
    ...(attachments ? [{ term: "Attachments", text: attachments.join(", ") }] : []),
    ...(defer ? [{ term: "Loading", text: "Left to the provider's tool search, where it has one" }] : []),
  ];
}

function describeResult({ maxBytes, overflow }: ResultPolicy): string {
  const limit = maxBytes === undefined ? "the gateway's limit" : counted(maxBytes, "byte");
  return `${overflow === "refuse" ? "Refused" : "Cut"} above ${limit}`;
}
