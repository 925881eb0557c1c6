import { vi } from "vitest";
import * as approval from "../../runtime/gateway/call/approval.js";
import { Hooks } from "../../runtime/gateway/call/hooks.js";
import * as redelivery from "../../runtime/gateway/call/redelivery.js";
import { Invocation } from "../../runtime/gateway/executor/invoke.js";
import * as answers from "../../runtime/gateway/state/answer.js";
import * as budget from "../../runtime/gateway/state/budget.js";
import * as calls from "../../runtime/gateway/state/call.js";
import * as turns from "../../runtime/gateway/state/turn.js";
import * as confirmation from "../../runtime/gateway/write/confirmation.js";
import * as identity from "../../runtime/gateway/write/identity.js";
import * as outcomes from "../../runtime/gateway/write/outcome.js";
import * as table from "../../runtime/ledger/decide.js";
import * as memory from "../../runtime/ledger/memory.js";
import { settleCall } from "../../runtime/ledger/operations.js";
import * as records from "../../runtime/ledger/records.js";
import * as switches from "../../runtime/ledger/switches.js";
import * as transitions from "../../runtime/ledger/transitions.js";

/** Puts `broken(real, ...arguments)` in the place of one of the gateway's functions. */
const replace = (owner, name, broken) => () => {
  const real = owner[name];
  vi.spyOn(owner, name).mockImplementation(function (...given) {
    return broken(real.bind(this), ...given);
  });
};

/** The table, with some members of the write replaced. */
const taking = (change) =>
  replace(table, "decide", (decide, write, history) =>
    decide({ ...write, ...change(write, history) }, history),
  );

/** The table, with some members of the history replaced. */
const given = (change) =>
  replace(table, "decide", (decide, write, history) =>
    decide(write, { ...history, ...change(history, write) }),
  );

/** The table, shown each earlier call through `distort`, which may hide it. */
const seeing = (distort) =>
  given(({ own, related, open }, write) => {
    const shown = new Map([own ?? [], related, open].flat().map((call) => [call, distort(call, write)]));
    const all = (list) => list.flatMap((call) => shown.get(call) ?? []);
    return { own: shown.get(own), related: all(related), open: all(open) };
  });

/** The table, with its verdict replaced where `change` gives another. */
const ruling = (change) =>
  replace(table, "decide", (decide, write, history) => {
    const verdict = decide(write, history);
    return change(verdict, write, history) || verdict;
  });

/** The table, as if no other write had run since the earlier call that `find` gives. */
const withNoWriteSince = (find) =>
  given((history, write) => {
    const call = find(history, write);
    return (
      call && {
        lastWrite: records.generationOf(call),
        assumed: call.attempt.assumed && { latest: call.id, latestLikelyWrite: call.id },
      }
    );
  });

const endingAs = (how, instead) =>
  replace(Invocation.prototype, "run", async (run, ...given) => {
    const exit = await run(...given);
    return exit.how === how ? instead : exit;
  });

const isIdempotent = (write) => write.class === "idempotent_write";
const isOverMcp = (write) => write.confirmer !== "model";

/** For a break that few schedules show, so that the others need not be played. */
const onlyWith = (showsIn, breakRule) => Object.assign(breakRule, { showsIn });

/** For each violation: what is wrong that must show as it, and how to break the gateway so. */
export const BROKEN_RULES = {
  doubled: {
    "an unknown write is run again": seeing((call) => (call.state === "outcome_unknown" ? undefined : call)),
    "a late success is told to nobody": seeing((call) => ({ ...call, untold: undefined })),
    "the repeat of a late success runs": seeing((call) => ({ ...call, resolved: undefined })),
    "pruning forgets a keyed action": seeing((call) => (call.pruned ? undefined : call)),
    "a pruned task takes deliveries": replace(
      redelivery,
      "answerRedelivery",
      (answer, call, delivery, ...rest) => {
        const { keys } = call.session;
        const task = delivery.transaction.get("task", keys.task);
        if (task?.pruned) delivery.transaction.put("task", keys.task, keys.owner, { pins: "", shown: [] });
        return answer(call, delivery, ...rest);
      },
    ),
    "a claim is not a compare-and-set": replace(memory, "memoryLedger", (open, options) => {
      const ledger = open(options);
      const commit = async (changes) => {
        const stored = (await ledger.read(changes.map(({ key }) => key))).records;
        return ledger.commit(
          changes.map((change, at) => ({ ...change, expected: stored[at]?.revision ?? 0 })),
        );
      };
      return { ...ledger, commit };
    }),
    "a repeat in its task runs after another write": ruling(
      (verdict, write, { newKey }) =>
        verdict.do === "doubt" &&
        verdict.call.task === write.task &&
        !verdict.call.resolved && { do: "run", idempotencyKey: newKey, despite: [] },
    ),
    "a task that never reached done counts as done": given(({ taskIsDone }) => ({
      taskIsDone: new Map([...taskIsDone.keys()].map((id) => [id, true])),
    })),
    "no window stands in where done cannot be seen": given(({ related, taskIsDone }) => ({
      taskIsDone: new Map(related.map(({ id }) => [id, taskIsDone.get(id) ?? true])),
    })),
    "a task confirms an action without end": replace(confirmation, "withConfirmation", (_, task) => task),
    "a doubt can be confirmed in any later turn": replace(
      confirmation,
      "readConfirmations",
      (read, call, write, delivery) => {
        const { doubt } = delivery.transaction.get("task", call.session.keys.task) ?? {};
        const found = read(call, write, { ...delivery, record: delivery.record ?? {} });
        const confirms =
          doubt?.action === `${call.tool.name} ${write.identity}` && doubt.turn !== call.turn.id();
        return confirms && found.mayConfirm ? { ...found, confirmed: doubt.causes } : found;
      },
    ),
    "a doubt outlives a restart": replace(budget, "restarted", (restart, task, id) => ({
      ...restart(task, id),
      doubt: task.doubt,
    })),
    "the user is not asked over MCP": ruling((verdict) => verdict.askUser && { ...verdict, askUser: false }),
    "a repeat runs within the window where nobody can be asked": taking(
      ({ confirmer }) => confirmer === "nobody" && { windowMs: 0 },
    ),
    "scope: call has no window over MCP": replace(identity, "describeWrite", (describe, call, tool, args) => {
      const write = describe(call, tool, args);
      return tool.policy.idempotency.scope === "call" ? { ...write, scope: "call" } : write;
    }),
    "an unknown write blocks only its own arguments": seeing((call, write) =>
      records.isUnsettled(call) && call.attempt.identity !== write.identity ? undefined : call,
    ),
    "an unknown write stops blocking its own task": taking(
      (_write, { open }) => open.some(records.isUnsettled) && { task: undefined },
    ),
    "a write is resent without `resend`": taking((write) => ({ resend: !isIdempotent(write) })),
    "a resend gets a new key": ruling(
      (verdict, write, { newKey }) =>
        verdict.do === "resend" && write.resend && { ...verdict, idempotencyKey: newKey },
    ),
    "a temporary failure loses its key": seeing((call) => ({ ...call, refusal: undefined })),
    "a deploy hides a write from MCP's retries": given(() => ({ beforeDeploys: [] })),
    "arguments are compared only as they were called": taking(({ ownDigests }) => ({
      digests: ownDigests.slice(-1),
    })),
  },
  "false success": {
    "a timeout is a success": endingAs("timeout", { how: "returned" }),
    "an idempotent write keeps the key of its success": ruling(
      (verdict, write, { related: [last] }) =>
        verdict.do === "run" &&
        isIdempotent(write) &&
        last && { ...verdict, idempotencyKey: last.attempt.idempotencyKey },
    ),
    "an idempotent write is resent under its key after another write": withNoWriteSince(
      ({ related }, write) => isIdempotent(write) && related[0],
    ),
    "a keyless write is resent after another write": withNoWriteSince(
      ({ related: [last] }, write) => write.resend && last && records.isUnsettled(last) && last,
    ),
    "a repeat is replayed after another write": withNoWriteSince(
      ({ own }) => own?.state === "succeeded" && own,
    ),
    "a repeatable write is replayed": replace(identity, "describeWrite", (describe, call, tool, args) => {
      const { idempotency } = tool.policy;
      const once = { ...idempotency, class: "non_idempotent_write", scope: "conversation" };
      const policy = {
        ...tool.policy,
        idempotency: idempotency.class === "repeatable_write" ? once : idempotency,
      };
      return describe(call, { ...tool, policy }, args);
    }),
    "a repeat over MCP is replayed though the calls did not overlap": given(() => ({
      endedBefore: new Set(),
    })),
    "a reused response id makes a redelivery": replace(calls, "recordFor", (recordFor, ...given) => ({
      ...recordFor(...given),
      callId: undefined,
    })),
  },
  "false failure": {
    "a failure counts while the lease runs": replace(records, "isLive", () => false),
    "an exception is a failure": endingAs("threw", { how: "failed", code: "GONE" }),
    "a resend that fails frees its write": replace(
      outcomes,
      "saveUnknown",
      async (save, cleared, hasEnded) => {
        if (!cleared.write.resend || !cleared.claimed.attempt.resent) return save(cleared, hasEnded);
        const { ledger } = cleared.call.session.services;
        await save(cleared, hasEnded);
        await settleCall(ledger, cleared.claimed.id, { state: "failed", by: "nobody" }).catch(() => {});
      },
    ),
  },
  suppressed: {
    "a repeat is in doubt though its task reached done": given(({ taskIsDone }) => ({
      taskIsDone: new Map([...taskIsDone.keys()].map((id) => [id, false])),
    })),
    "a repeat with no write between is in doubt": given(() => ({ lastWrite: undefined })),
    "an assumed class counts as another write": onlyWith(
      ({ tools }) => tools.includes("add") && tools.includes("guess"),
      replace(transitions, "recordClaim", (claim, transaction, call, attempt) =>
        claim(transaction, call, { ...attempt, generation: attempt.token }),
      ),
    ),
    "an unknown repeatable write blocks": replace(identity, "describeWrite", (describe, call, tool, args) => {
      const write = describe(call, tool, args);
      return write.class === "repeatable_write"
        ? { ...write, class: "idempotent_write", lane: tool.name }
        : write;
    }),
    "calls that leave their key out are one action": replace(
      identity,
      "describeWrite",
      (describe, call, tool, args) => {
        const input = args.read.input;
        const read = { ...args.read, input: args.called.key ? { item: "none", ...input } : input };
        return describe(call, tool, { ...args, read });
      },
    ),
    "a passing refusal is final": replace(answers, "storedRefusal", (store, answer) => store(answer)),
    "overlapping calls over MCP do not share a result": onlyWith(
      ({ mcp }) => mcp,
      ruling(
        (verdict, write) =>
          verdict.do === "replay" &&
          isOverMcp(write) &&
          !write.keyed &&
          write.scope === "task" && { ...verdict, do: "already-done" },
      ),
    ),
  },
  stuck: {
    "a write that was settled as failed still blocks": seeing((call) =>
      call.state === "failed" && call.resolved ? { ...call, state: "outcome_unknown" } : call,
    ),
    "a doubt cannot be confirmed": given(() => ({ confirmed: [] })),
    "the window never passes": taking(() => ({ windowMs: Number.POSITIVE_INFINITY })),
    "a key that the backend refused is kept": seeing((call) =>
      call.state === "failed" ? { ...call, resolved: {} } : call,
    ),
    "a restart leaves the stop": replace(budget, "restarted", (_, task) => task),
  },
  "two answers": {
    "a passing refusal is overturned after the model has read it": replace(
      redelivery,
      "answerRedelivery",
      (answer, call, delivery, ...rest) =>
        delivery.record?.refusal?.passingIn === undefined ? answer(call, delivery, ...rest) : undefined,
    ),
  },
  "out of order": {
    "later writes overtake one that is held back": replace(turns, "newTurn", (newTurn, start) =>
      Object.defineProperty(newTurn(start), "forLaterWrites", { get: () => undefined, set() {} }),
    ),
  },
  "not flagged": {
    "two successes under one key pass unnoticed": replace(
      transitions,
      "recordOutcome",
      async (record, ...given) => void (await record(...given)),
    ),
  },
  unauthorized: {
    "an approved call is not authorized again": replace(Hooks.prototype, "authorize", (authorize, call) =>
      call.tool.policy.approval === "required" ? "ask" : authorize(call),
    ),
  },
  unapproved: {
    "an approval never expires": () => {
      replace(approval, "lapsedApproval", (lapsed, { record }) =>
        lapsed({ record, transaction: { now: 0 } }),
      )();
      replace(approval, "checkApproval", (check, call, delivery, ...rest) =>
        delivery.record?.state === "approved" ? delivery.id() : check(call, delivery, ...rest),
      )();
    },
  },
  "switched off": { "the kill switch is ignored": replace(switches, "disabledIn", () => []) },
};
