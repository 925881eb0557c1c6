import { interrupt } from "@langchain/langgraph";
import type { HITLResponse } from "langchain";
import type { Note } from "./note.js";
import type { ApprovalRequest } from "./types.js";

type Answer = Extract<HITLResponse["decisions"][number], { type: "approve" | "reject" }>;

/** Interrupts the graph. When it is resumed the node runs again, and this gives a decision for each call. */
export function askPerson(waiting: Note["waiting"]): Answer[] {
  const request: ApprovalRequest = {
    actionRequests: waiting.map(({ approval }) => ({
      name: approval.tool,
      args: approval.input as Record<string, unknown>,
      description: [`${approval.tool} needs approval.`, approval.warning].filter(Boolean).join(" "),
      approval,
    })),
    // An approval is for one input, so there is no "edit".
    reviewConfigs: waiting.map(({ approval }) => ({
      actionName: approval.tool,
      allowedDecisions: ["approve", "reject"],
    })),
  };
  // An exception would not do for a malformed answer: LangGraph keeps that answer, and gives it on every later run.
  for (;;) {
    const { decisions } = interrupt<ApprovalRequest, Partial<HITLResponse> | null>({ ...request }) ?? {};
    if (Array.isArray(decisions) && decisions.length === waiting.length && decisions.every(isAnswer))
      return decisions;
    request.error = `Resume with { decisions }, a list of ${waiting.length}: { type: "approve" } or { type: "reject" } for each of the actionRequests.`;
  }
}

function isAnswer(decision: HITLResponse["decisions"][number] | undefined): decision is Answer {
  return decision?.type === "approve" || decision?.type === "reject";
}
