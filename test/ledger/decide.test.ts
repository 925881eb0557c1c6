import { describe, expect, test } from "vitest";
import { decide } from "../../runtime/ledger/decide.js";

const MINUTE = 60_000;
const NOW = 10_000 * MINUTE;

const KEYLESS = {
  class: "non_idempotent_write",
  resend: false,
  keyed: false,
  identity: "same",
  scope: "task",
  windowed: false,
  windowMs: 10 * MINUTE,
  task: "t1",
  confirmer: "model",
  version: 1,
  digests: ["same"],
  comparableVersions: [1],
  firstKey: "first",
};
const KEYED = { keyed: true, scope: "conversation" };
const IDEMPOTENT = { class: "idempotent_write", firstKey: undefined };
const MCP = { task: undefined, windowed: true, confirmer: "nobody", firstKey: undefined };
const ASKING = { ...MCP, confirmer: "user" };

/** A history of one earlier call. `at` lists where it is found; the other options describe it or the history. */
function after(
  state,
  { at = ["own", "related"], minutesAgo = 1, args = "same", identity = args, call, attempt, ...history } = {},
) {
  const time = NOW - minutesAgo * MINUTE;
  const earlier = {
    ...{ id: "e", state, task: "t1", version: 1, createdAt: time, settledAt: time, ...call },
    attempt: { idempotencyKey: "old", identity, digests: [args], leaseUntil: 0, generation: "m", ...attempt },
  };
  const found = (place) => (at.includes(place) ? [earlier] : []);
  return {
    ...{ now: NOW, newKey: "new", lastWrite: "m", taskIsDone: new Map(), confirmed: [] },
    ...{
      own: found("own")[0],
      related: found("related"),
      open: found("open"),
      beforeDeploys: found("beforeDeploys"),
    },
    ...{
      redelivered: found("redelivered")[0],
      endedBefore: new Set("e"),
      waited: new Set("e"),
      asked: new Set("e"),
    },
    ...{ mayConfirm: true, mayResend: true, needsApproval: false, ...history },
  };
}

const DISTURBED = { lastWrite: undefined };
const ASSUMED_WRITE = { assumed: { latest: "x", latestLikelyWrite: "x" } };
const ASSUMED_READ = { assumed: { latest: "x", latestLikelyWrite: "e" } };
const GUESSED = { attempt: { assumed: true } };
const OLD = { minutesAgo: 10 };
const ELSEWHERE = { at: ["related"], call: { task: "t0" } };
const REWORDED = { at: ["open"], args: "other", call: { task: "t0" } };
const LATE = { resolved: { through: "settle" } };
const done = (isDone) => ({ taskIsDone: new Map([["e", isDone]]) });
const refusedAs = (kind) => ({ call: { refusal: { error: { kind } } } });

function judge(write, history) {
  const { do: verdict, idempotencyKey, askUser } = decide({ ...KEYLESS, ...write }, history);
  return askUser ? "ask" : [verdict, idempotencyKey].filter(Boolean).join(" ");
}

const TABLES = {
  "with no history": [
    ["a non-idempotent write has its action's first key", {}, after("", { at: [] }), "run first"],
    ["an idempotent write has a new one", IDEMPOTENT, after("", { at: [] }), "run new"],
  ],
  "after a success": [
    ["idempotent", IDEMPOTENT, after("succeeded"), "run new"],
    ["repeatable", { ...IDEMPOTENT, class: "repeatable_write" }, after("succeeded", { at: [] }), "run new"],
    ["keyed", KEYED, after("succeeded", { ...DISTURBED, ...OLD }), "replay"],
    [
      "keyed, with other arguments",
      KEYED,
      after("succeeded", { args: "other", identity: "same" }),
      "conflict",
    ],
    ["keyed, and pruned", KEYED, after("succeeded", { attempt: { digests: [] } }), "already-done"],
    ["keyed for each task, in another", { keyed: true }, after("succeeded", ELSEWHERE), "run first"],
    ["keyless, for the conversation", { scope: "conversation" }, after("succeeded", ELSEWHERE), "replay"],
    ["scope: call", { scope: "call" }, after("succeeded", { at: ["related"] }), "run first"],
    ["in this task, with no write since", {}, after("succeeded", OLD), "replay"],
    ["the same, though it came late", {}, after("succeeded", { call: LATE }), "replay"],
    ["in this task, with a write since", {}, after("succeeded", DISTURBED), "doubt"],
    ["with an assumed write since", {}, after("succeeded", ASSUMED_WRITE), "replay"],
    ["the same, itself assumed", {}, after("succeeded", { ...GUESSED, ...ASSUMED_WRITE }), "doubt"],
    [
      "itself assumed, with a likely read since",
      {},
      after("succeeded", { ...GUESSED, ...ASSUMED_READ }),
      "replay",
    ],
    [
      "with a write since, confirmed",
      {},
      after("succeeded", { ...DISTURBED, confirmed: ["e succeeded"] }),
      "run new",
    ],
    [
      "confirmed only while it was unknown",
      {},
      after("succeeded", { ...DISTURBED, confirmed: ["e outcome_unknown"] }),
      "doubt",
    ],
    ["in a task that reached done", {}, after("succeeded", { ...ELSEWHERE, ...done(true) }), "run first"],
    ["in one that did not", {}, after("succeeded", { ...ELSEWHERE, ...OLD, ...done(false) }), "doubt"],
    ["in one whose end is not seen", {}, after("succeeded", ELSEWHERE), "doubt"],
    ["the same, past the window", {}, after("succeeded", { ...ELSEWHERE, ...OLD }), "run first"],
    [
      "late, in a task that reached done",
      {},
      after("succeeded", { ...ELSEWHERE, ...done(true), call: { task: "t0", ...LATE } }),
      "doubt",
    ],
    ["late, and reworded", {}, after("succeeded", { ...REWORDED, ...OLD, call: { untold: true } }), "doubt"],
    [
      "the same, once another call has been told",
      {},
      after("succeeded", { ...REWORDED, call: { toldTo: ["third"] } }),
      "run first",
    ],
  ],
  "after a success over MCP": [
    ["the calls overlapped", MCP, after("succeeded", { endedBefore: new Set() }), "replay"],
    ["the first was cancelled", MCP, after("succeeded", { call: { cancelled: true } }), "replay"],
    [
      "the same, with a write since",
      MCP,
      after("succeeded", { ...DISTURBED, call: { cancelled: true } }),
      "already-done",
    ],
    ["nobody can be asked", MCP, after("succeeded"), "already-done"],
    ["the user can be asked", ASKING, after("succeeded"), "ask"],
    [
      "the user was asked about something else",
      ASKING,
      after("succeeded", { mayConfirm: false }),
      "already-done",
    ],
    [
      "late and untold past the window, with the scope conversation",
      { ...MCP, scope: "conversation" },
      after("succeeded", { ...OLD, call: { ...LATE, untold: true } }),
      "run new",
    ],
    ["past the window", ASKING, after("succeeded", OLD), "run new"],
    ["late, past the window", MCP, after("succeeded", { ...OLD, call: LATE }), "run new"],
    ["the same, where the user can be asked", ASKING, after("succeeded", { ...OLD, call: LATE }), "ask"],
    [
      "as a version that cannot be compared",
      MCP,
      after("succeeded", { at: ["beforeDeploys"], args: "other", call: { version: 2 } }),
      "already-done",
    ],
  ],
  "after an unknown outcome": [
    [
      "it may be running",
      {},
      after("executing", { attempt: { leaseUntil: NOW + 1 }, waited: new Set() }),
      "wait",
    ],
    ["reconcile has not been asked", {}, after("outcome_unknown", { asked: new Set() }), "reconcile"],
    [
      "the same arguments, much later",
      {},
      after("outcome_unknown", { ...ELSEWHERE, minutesAgo: 9999 }),
      "block",
    ],
    ["others, in its task", {}, after("outcome_unknown", { ...REWORDED, ...OLD, call: {} }), "block"],
    ["others, within the window", {}, after("outcome_unknown", REWORDED), "block"],
    [
      "others, within the window from its lease's end",
      {},
      after("outcome_unknown", { ...REWORDED, ...OLD, attempt: { leaseUntil: NOW - 1 } }),
      "block",
    ],
    ["others, past it", {}, after("outcome_unknown", { ...REWORDED, ...OLD }), "doubt"],
    ["others, past it, over MCP", MCP, after("outcome_unknown", { ...REWORDED, ...OLD }), "run new"],
    [
      "others, where the scope is the conversation",
      { scope: "conversation" },
      after("outcome_unknown", { ...REWORDED, ...OLD }),
      "block",
    ],
    ["idempotent", IDEMPOTENT, after("outcome_unknown"), "resend old"],
    ["idempotent, with a write since", IDEMPOTENT, after("outcome_unknown", DISTURBED), "resend new"],
    ["idempotent, with other arguments", IDEMPOTENT, after("outcome_unknown", REWORDED), "block"],
    [
      "idempotent, with an assumed write since",
      IDEMPOTENT,
      after("outcome_unknown", ASSUMED_WRITE),
      "resend new",
    ],
    ["resend", { resend: true }, after("outcome_unknown"), "resend old"],
    [
      "resend, with an assumed write since",
      { resend: true },
      after("outcome_unknown", ASSUMED_WRITE),
      "block",
    ],
    ["resend, with a write since", { resend: true }, after("outcome_unknown", DISTURBED), "block"],
    ["the same, with a key", { ...KEYED, resend: true }, after("outcome_unknown", DISTURBED), "resend old"],
    [
      "resend, of its own delivery",
      { resend: true },
      after("outcome_unknown", { at: ["redelivered"] }),
      "resend old",
    ],
    ["resend, a day later", { resend: true }, after("outcome_unknown", { minutesAgo: 24 * 60 }), "block"],
    ["resend, without budget", { resend: true }, after("outcome_unknown", { mayResend: false }), "block"],
    [
      "resend, needing an approval that the first lacked",
      { resend: true },
      after("outcome_unknown", { needsApproval: true }),
      "block",
    ],
  ],
  "after a failure": [
    ["the executor refused it", {}, after("failed", refusedAs("CONFLICT")), "run new"],
    [
      "it was temporary",
      {},
      after("failed", { ...refusedAs("TEMPORARY_UNAVAILABLE"), at: ["related"] }),
      "run old",
    ],
    ["it had been unknown", {}, after("failed", { call: LATE }), "run old"],
    ["idempotent, with a write since", IDEMPOTENT, after("failed", { ...DISTURBED, call: LATE }), "run new"],
  ],
};

describe.each(Object.keys(TABLES))("%s", (name) => {
  test.each(TABLES[name])("%s", (_, write, history, verdict) => {
    expect(judge(write, history)).toBe(verdict);
  });
});
