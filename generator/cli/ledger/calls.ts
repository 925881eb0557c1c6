import { readDisabled } from "../../../runtime/ledger/switch-changes.js";
import {
  type CallView,
  listCalls,
  showCall,
  VIEW_STATES,
  type ViewState,
} from "../../../runtime/ledger/views.js";
import { sections } from "../../diagnostics/table.js";
import { unknownName } from "../../diagnostics/usage-error.js";
import { defineCommand } from "../command.js";
import { callTable, decisionFields, listed, stateOf } from "./call-text.js";
import { ledgerOptions, withLedger } from "./connect.js";
import { filterOptions, isFiltered, LIMIT_OPTION, moreThan, readFilter } from "./filter.js";
import { disabledLines } from "./switches.js";
import { fields, timeOf } from "./text.js";
import { ToolNames } from "./tool-names.js";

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
      `  toolc ledger deny ${id} [--note <why>]`,
    ],
  },
};

export const list = defineCommand({
  options: (parser) =>
    filterOptions(ledgerOptions(parser))
      .option("state", { type: "string", array: true, describe: `Only these: ${VIEW_STATES.join(", ")}` })
      .option("limit", LIMIT_OPTION),

  async run(args) {
    const { limit } = args;
    const filterIn = readFilter(args);
    const states = args.state?.length
      ? args.state.flatMap((names) => names.split(",")).map(toState)
      : undefined;
    return withLedger(args, async (ledger) => {
      const { filter, names } = await filterIn(ledger);
      const found = await listCalls(ledger, { ...filter, states, limit: limit + 1 });
      const calls = found.slice(0, limit);
      const others = calls.filter(({ needs }) => !needs);
      const needing = Object.entries(NEEDS).map(([need, { title, advice }]) => {
        const group = calls.filter(({ needs }) => needs === need);
        const help = ["`toolc ledger show <id>` gives the details.", ...advice("<id>")];
        return group.length > 0 ? [`${title}:`, ...callTable(group, names), ...help] : [];
      });
      const allClear = others.length === calls.length && !states && !isFiltered(args);
      const lines = sections(
        ...needing,
        allClear ? ["Nothing needs a person."] : [],
        disabledLines(await readDisabled(ledger), names),
        others.length > 0 ? ["Latest calls:", ...callTable(others, names)] : [],
        calls.length === 0 ? ["No calls found."] : [],
        found.length > limit ? [moreThan(limit)] : [],
      );
      return { json: calls.map(listed), lines };
    });
  },
});

export const show = defineCommand({
  options: (parser) => ledgerOptions(parser).positional("id", ID),
  run: (args) =>
    withLedger(args, async (ledger) => {
      const call = await showCall(ledger, args.id);
      const value = (label: string, json: unknown): string[] =>
        json === undefined ? [] : `${label}: ${JSON.stringify(json, null, 2)}`.split("\n");
      const lines = sections(
        details(call, await ToolNames.read(ledger)),
        call.input === undefined ? value("masked input", call.maskedInput) : value("input", call.input),
        value("output", call.output),
        value("rawOutput", call.rawOutput),
        call.needs ? NEEDS[call.needs].advice(call.id) : [],
      );
      return { json: call, lines };
    }),
});

function toState(name: string): ViewState {
  const state = VIEW_STATES.find((known) => known === name);
  if (!state) throw unknownName("state", name, VIEW_STATES);
  return state;
}

function causeOf({ cause, state, resendOf, resolved }: CallView): string | undefined {
  if (resendOf) return `It shares the outcome of call ${resendOf}.`;
  return cause ?? (state === "outcome_unknown" || resolved ? "not recorded" : undefined);
}

function details(call: CallView, names: ToolNames): string[] {
  const { approval, resolved, ranAs } = call;
  return fields([
    ["id", call.id],
    ["tool", names.label(call)],
    ["called as", call.name === names.latest(call) ? undefined : call.name],
    ["state", stateOf(call)],
    [call.state === "outcome_unknown" ? "cause" : "was unknown", causeOf(call)],
    ["error", call.errorCode],
    ["principal", call.principal],
    ["conversation", call.conversation],
    ["task", call.task],
    ["call id", call.callId],
    ["idempotency key", call.idempotencyKey],
    ["created", timeOf(call.createdAt)],
    ["updated", timeOf(call.updatedAt)],
    [
      "approval",
      approval && !approval.decision ? `undecided; expires ${timeOf(approval.expiresAt)}` : undefined,
    ],
    ["warning", approval?.warning],
    ...decisionFields(call.decisions),
    ["resolved", resolved && `through ${resolved.through}`],
    ["replay of", call.replayOf],
    ["resend of", call.resendOf],
    ["ran in", ranAs?.id && `conversation ${ranAs.conversation}, task ${ranAs.task}`],
    ["doubles", call.doubles],
    ["pruned", call.pruned && "yes"],
  ]);
}
