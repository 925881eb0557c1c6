import { type BundledCall, LAYERS, type ReplayBundle } from "../../../runtime/gateway/api/bundle.js";
import type { Replay, Verdict } from "../../../runtime/gateway/observe/replay/replay.js";
import { count } from "../../diagnostics/print.js";
import { visible } from "../../diagnostics/visible.js";

const SHOWN_CHARACTERS = 400;

const listed = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(", ");

function errorOf({ error, faults = [] }: Verdict): string | undefined {
  return error && `${error.code} (${error.class})${faults.length > 0 ? `: ${faults.join("; ")}` : ""}`;
}

function todayOf(verdict: Verdict): string {
  const answer = errorOf(verdict) ?? "passes the checks of its contract";
  return verdict.asRecorded ? `${answer}; as recorded, since ${verdict.asRecorded}` : answer;
}

function describeCall(call: BundledCall, today: Verdict): string[] {
  const { id, tool, version, nearest, state, retries, timeoutStage, tooLarge } = call;
  const name = tool ?? `an unknown tool${nearest ? ` (nearest: ${nearest})` : ""}`;
  const text = call.arguments ?? (tooLarge ? "too large to keep" : "not kept");
  return [
    `  Call ${id} to ${name}${version === undefined ? "" : `, version ${version}`}`,
    `    Masked arguments: ${text.slice(0, SHOWN_CHARACTERS)}${text.length > SHOWN_CHARACTERS ? "…" : ""}`,
    `    Then:  ${listed(state, retries > 0 && `after ${count(retries + 1, "attempt")}`, timeoutStage && `timed out in ${timeoutStage}`, errorOf(call))}`,
    `    Today: ${todayOf(today)}`,
  ];
}

export function describeReplay(file: string, bundle: ReplayBundle, today: Replay): string[] {
  const { time, provider, model, promptVersion, toolChoice, failure, outcome } = bundle;
  const choice = typeof toolChoice === "string" ? toolChoice : `require ${toolChoice.require.join(" and ")}`;
  return [
    file,
    `  ${listed(time, provider, model, promptVersion && `prompt ${promptVersion}`, `tool choice ${choice}`)}`,
    `  Earliest broken invariant: ${failure.class}. ${LAYERS[failure.class]}`,
    `  Broken by: ${listed(failure.code, failure.callId && `in call ${failure.callId}`)}`,
    ...bundle.calls.flatMap((call, index) => describeCall(call, today.calls[index] as Verdict)),
    `  Outcome: ${listed(outcome.next, outcome.stopCode)}`,
    `  Today's contracts ${today.changed ? "treat this turn otherwise" : "give the same answers"}.`,
  ].map(visible);
}
