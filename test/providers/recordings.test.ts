import { isDeepStrictEqual } from "node:util";
import { describe, expect, test } from "vitest";
import { findWrittenCall } from "../../runtime/providers/written-call.js";
import { corpus, readCorpusLines } from "../support/corpus.js";
import { testGateway } from "../support/gateway.js";
import { toolsFor } from "./recorded-tools.js";
import { missingFrom, turnOf } from "./recorded-turns.js";
import { EXCEPTIONS } from "./recording-exceptions.js";
import { deepFreeze, historyFault, read, readStream, stored } from "./support.js";

const rows = corpus ? readCorpusLines("recordings.jsonl").map(deepFreeze) : [];
const tools = corpus ? await toolsFor(rows.flatMap((row) => row.expected.calls)) : {};
const labelOf = ({ path, index }) => `${path}#${index}`;

const GOOD_REASONS = [
  "tool_calls",
  "tool_use",
  "stop",
  "STOP",
  "end_turn",
  "stop_sequence",
  "completed",
  "requires_action",
  "",
];

/** What should come of a recording, going by what the independent reader found in it. */
function verdictOf({ expected: { reason, calls }, payload }) {
  const endedWell = GOOD_REASONS.includes(reason);
  const isWhole = (call) => endedWell && call.kind !== "custom" && "arguments" in call;
  const declines = /"refusal":"[^"]/.test(JSON.stringify(payload));
  return {
    runs: calls.filter(isWhole).map(({ name, arguments: sent }) => [name, sent ?? {}]),
    next: calls.length > 0 ? "continue" : endedWell && !declines ? "done" : "stop",
  };
}

/** The rules' model of a provider wants a signature on all reasoning, but not every model gives one. */
function refusalOf({ protocol, payload }, messages) {
  const fault = historyFault(protocol, messages);
  const isSigned = /"(signature|thoughtSignature|encrypted_content)":"[^"]/.test(JSON.stringify(payload));
  if (fault && (isSigned || fault !== "reasoning lost its signature")) return fault;
  const turn = turnOf(messages);
  const places = turn
    .flatMap((message) => message.reasoning_details ?? [])
    .map(({ type, index }) => `${type} ${index}`);
  if (new Set(places).size < places.length) return "reasoning in pieces";
  return turn.some((message) => "channel" in message) ? "unknown parameter" : undefined;
}

/** Each way in which the gateway departs from the recording. */
async function faultsOf(row) {
  const offered = [...new Set([Object.keys(tools)[0], ...row.expected.calls.map(({ name }) => name)])];
  const own = Object.fromEntries(offered.map((name) => [name, tools[name]]));
  const { open, runs, errors } = testGateway(own);
  const turn = await (await open("t1", { provider: row.protocol })).handle(row.payload);
  const ran = runs.map(({ tool, input }) => [tool, input]);
  const verdict = verdictOf(row);
  const refusal = refusalOf(row, turn.messages);
  const again = await (await open("t2", { provider: row.protocol })).handle(stored(turn.response));
  expect([errors, again.next, again.messages]).toEqual([[], turn.next, turn.messages]);
  return [
    ...(isDeepStrictEqual(stored(ran), verdict.runs) ? [] : [`ran ${ran.length}`]),
    ...(turn.next === verdict.next ? [] : [`next ${turn.next}`]),
    ...(refusal ? [refusal] : []),
    ...(row.next?.status === 200 ? missingFrom(turn.messages, row).map((path) => `lacks ${path}`) : []),
  ];
}

describe.runIf(corpus)("recorded responses", () => {
  const excepted = EXCEPTIONS.flatMap((exception) => Object.entries(exception.rows));

  // An exception names the very faults, so one that no longer holds fails too.
  for (const row of rows)
    test(labelOf(row), async () => {
      const [, expected = []] = excepted.find(([end]) => labelOf(row).endsWith(end)) ?? [];
      expect((await faultsOf(row)).sort()).toEqual(expected);
    });

  test("every exception names one recording", () => {
    const matches = (end) => rows.filter((row) => labelOf(row).endsWith(end)).length;
    expect(excepted.filter(([end]) => matches(end) !== 1)).toEqual([]);
  });

  test("no answer is taken for a call, whichever of the tools are offered", async () => {
    const names = new Set(Object.keys(tools));
    for (const { protocol, form, payload, path } of rows.filter(
      ({ expected }) => expected.calls.length === 0,
    )) {
      const reading = form === "stream" ? await readStream(protocol, payload) : read(protocol, payload);
      expect(findWrittenCall(reading.text(), names), path).toBeUndefined();
    }
  });

  test("no recorded stream has a call to run if it is cut before its reason", async () => {
    const ENDS =
      /"(finish_reason|finishReason|stopReason)":"[^"]|"(message_stop|(response|interaction)\.completed)"/;
    for (const { protocol, payload, path } of rows.filter(({ form }) => form === "stream")) {
      const end = payload.findIndex((event) => ENDS.test(JSON.stringify(event)));
      for (let length = Math.max(1, end - 20); length <= end; length++)
        expect((await readStream(protocol, payload.slice(0, length))).ending, path).toMatch(
          /incomplete|failed/,
        );
    }
  });
});
