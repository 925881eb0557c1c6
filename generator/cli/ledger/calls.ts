import { clip } from "../../../runtime/arguments/clip.js";
import {
  type CallView,
  listCalls,
  showCall,
  VIEW_STATES,
  type ViewState,
} from "../../../runtime/ledger/operations.js";
import { disabledTools } from "../../../runtime/ledger/switches.js";
import { UsageError, unknownName } from "../../diagnostics/usage-error.js";
import { defineCommand } from "../command.js";
import { ledgerOptions, withLedger } from "./connect.js";
import { disabledLines, sections, table, timeOf } from "./text.js";

const MAX_CELL = 40;

export const ID = {
  type: "string",
  demandOption: true,
  describe: "The call's id, as `list` shows it",
} as const;

const NEEDS = {
  review: {
    title: "Doubled: two calls succeeded under one key",
    advice: (id: string): string[] => [
      "Look in the system that they went to, and undo the second effect if there is one. Then clear the flag:",
      `  toolc ledger settle ${id} succeeded`,
    ],
  },
  settling: {
    title: "Outcome unknown",
    advice: (id: string): string[] => [
      "Look the write up in the system that it went to, then record what you find:",
      `  toolc ledger settle ${id} succeeded [--output <json>]`,
      `  toolc ledger settle ${id} failed`,
    ],
  },
  approval: {
    title: "Waiting for approval",
    advice: (id: string): string[] => [
      "Read the input, then decide:",
      `  toolc ledger approve ${id}`,
      `  toolc ledger deny ${id}`,
    ],
  },
};

export const list = defineCommand({
  options: (parser) =>
    ledgerOptions(parser)
      .option("state", { type: "string", array: true, describe: `Only these: ${VIEW_STATES.join(", ")}` })
      .option("principal", { type: "string", requiresArg: true, describe: "Only this principal's calls" })
      .option("limit", {
        type: "number",
        requiresArg: true,
        default: 50,
        describe: "The most calls to show",
      }),

  async run(args) {
    const { principal, limit } = args;
    if (!Number.isSafeInteger(limit) || limit < 1)
      throw new UsageError("--limit takes a whole number above 0.");
    const states = args.state?.length
      ? args.state.flatMap((names) => names.split(",")).map(toState)
      : undefined;
    return withLedger(args, async (ledger) => {
      const found = await listCalls(ledger, { states, principal, limit: limit + 1 });
      const calls = found.slice(0, limit);
      const others = calls.filter(({ needs }) => !needs);
      const needing = Object.entries(NEEDS).map(([need, { title, advice }]) => {
        const group = calls.filter(({ needs }) => needs === need);
        const help = ["`toolc ledger show <id>` gives the details.", ...advice("<id>")];
        return group.length > 0 ? [`${title}:`, ...callTable(group), ...help] : [];
      });
      const allClear = others.length === calls.length && !states && principal === undefined;
      const lines = sections(
        ...needing,
        allClear ? ["Nothing needs a person."] : [],
        disabledLines(await disabledTools(ledger)),
        others.length > 0 ? ["Latest calls:", ...callTable(others)] : [],
        calls.length === 0 ? ["No calls found."] : [],
        found.length > limit ? [`There are more than these ${limit}. Raise --limit to see them.`] : [],
      );
      return { json: calls, lines };
    });
  },
});

export const show = defineCommand({
  options: (parser) => ledgerOptions(parser).positional("id", ID),
  run: (args) =>
    withLedger(args, async (ledger) => {
      const call = await showCall(ledger, args.id);
      const value = (name: "input" | "output" | "rawOutput"): string[] =>
        call[name] === undefined ? [] : `${name}: ${JSON.stringify(call[name], null, 2)}`.split("\n");
      const advice = call.needs ? NEEDS[call.needs].advice(call.id) : [];
      return {
        json: call,
        lines: sections(details(call), value("input"), value("output"), value("rawOutput"), advice),
      };
    }),
});

function toState(name: string): ViewState {
  const state = VIEW_STATES.find((known) => known === name);
  if (!state) throw unknownName("state", name, VIEW_STATES);
  return state;
}

function stateOf({ state, live }: CallView): string {
  return live && state === "outcome_unknown" ? `${state} (may still be running)` : state;
}

function callTable(calls: readonly CallView[]): string[] {
  return table([
    ["ID", "TOOL", "STATE", "PRINCIPAL", "CREATED"],
    ...calls.map((call) => [
      call.id,
      `${call.tool} v${call.version}`,
      stateOf(call),
      clip(call.principal, MAX_CELL),
      timeOf(call.createdAt),
    ]),
  ]);
}

function details(call: CallView): string[] {
  const { approval, resolved } = call;
  const decision = approval?.decision && `${approval.decision} by ${approval.by}`;
  const fields = {
    id: call.id,
    tool: `${call.tool} v${call.version}`,
    state: stateOf(call),
    error: call.errorCode,
    principal: call.principal,
    conversation: call.conversation,
    task: call.task,
    "call id": call.callId,
    "idempotency key": call.idempotencyKey,
    created: timeOf(call.createdAt),
    updated: timeOf(call.updatedAt),
    approval: decision ?? (approval && `undecided; expires ${timeOf(approval.expiresAt)}`),
    resolved: resolved && `through ${resolved.through}${resolved.by ? `, by ${resolved.by}` : ""}`,
    "replay of": call.replayOf,
    "resend of": call.resendOf,
    doubles: call.doubles,
    pruned: call.pruned && "yes",
  };
  return table(Object.entries(fields).flatMap(([name, value]) => (value ? [[`${name}:`, value]] : [])));
}
