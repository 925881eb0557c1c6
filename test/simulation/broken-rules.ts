import { vi } from "vitest";
import * as approval from "../../runtime/gateway/call/approval.js";
import { Hooks } from "../../runtime/gateway/call/hooks.js";
import { Invocation } from "../../runtime/gateway/executor/invoke.js";
import * as table from "../../runtime/ledger/decide.js";
import * as memory from "../../runtime/ledger/memory.js";
import * as records from "../../runtime/ledger/records.js";
import * as switches from "../../runtime/ledger/switches.js";

/** Puts `broken(real, ...arguments)` in the place of one of the gateway's functions. */
const replace = (owner, name, broken) => () => {
  const real = owner[name];
  vi.spyOn(owner, name).mockImplementation(function (...given) {
    return broken(real.bind(this), ...given);
  });
};

/** The table, shown each earlier call through `distort`, which may hide it. */
const tableSeeing = (distort) =>
  replace(table, "decide", (decide, proposal, situation) =>
    decide(proposal, {
      ...situation,
      prior: situation.prior && distort(situation.prior),
      open: situation.open.flatMap((call) => distort(call) ?? []),
    }),
  );

const endingAs = (how, instead) =>
  replace(Invocation.prototype, "run", async (run, ...given) => {
    const exit = await run(...given);
    return exit.how === how ? instead : exit;
  });

/** What is wrong, the violation that must show it, and how to break the gateway so. */
export const BROKEN_RULES = [
  [
    "an unknown write is run again",
    "doubled",
    tableSeeing((call) => (call.state === "outcome_unknown" ? undefined : call)),
  ],
  ["a late success is told to nobody", "doubled", tableSeeing((call) => ({ ...call, untold: undefined }))],
  ["pruning forgets what was done", "doubled", tableSeeing((call) => (call.pruned ? undefined : call))],
  [
    "a claim is not a compare-and-set",
    "doubled",
    replace(memory, "memoryLedger", (open, options) => {
      const ledger = open(options);
      const commit = async (changes) => {
        const stored = (await ledger.read(changes.map(({ key }) => key))).records;
        return ledger.commit(
          changes.map((change, at) => ({ ...change, expected: stored[at]?.revision ?? 0 })),
        );
      };
      return { ...ledger, commit };
    }),
  ],
  ["a failure counts while the lease runs", "false failure", replace(records, "isLive", () => false)],
  ["an exception is a failure", "false failure", endingAs("threw", { how: "failed", code: "GONE" })],
  ["a timeout is a success", "false success", endingAs("timeout", { how: "returned" })],
  [
    "an approved call is not authorized again",
    "unauthorized",
    replace(Hooks.prototype, "authorize", (authorize, call) =>
      call.tool.policy.approval === "required" ? "ask" : authorize(call),
    ),
  ],
  [
    "an approval never expires",
    "unapproved",
    () => {
      replace(approval, "lapsedApproval", (lapsed, { record }) =>
        lapsed({ record, transaction: { now: 0 } }),
      )();
      replace(approval, "checkApproval", (check, call, delivery) =>
        delivery.record?.state === "approved" ? undefined : check(call, delivery),
      )();
    },
  ],
  ["the kill switch is ignored", "switched off", replace(switches, "disabledIn", () => [])],
  [
    "an idempotent write is replayed after another write",
    "suppressed",
    replace(table, "decide", (decide, proposal, situation) =>
      decide(proposal, { ...situation, lastWrite: situation.prior?.id }),
    ),
  ],
  [
    "a rerun gets a new key",
    "wrong key",
    tableSeeing((call) => (call.state === "failed" ? { ...call, resolved: undefined } : call)),
  ],
  [
    "a write that was settled as failed still blocks",
    "stuck",
    tableSeeing((call) =>
      call.state === "failed" && call.resolved ? { ...call, state: "outcome_unknown" } : call,
    ),
  ],
];
