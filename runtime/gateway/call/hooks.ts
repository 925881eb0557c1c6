import { isObject } from "../../core/json.js";
import { ABORTED, CHECK_FAILED, denied, type Failure, NOT_AUTHORIZED, withDetails } from "../api/failures.js";
import { callExecutor, declaredFailure } from "../executor/execute.js";
import { type Abandoned, type Exit, Invocation } from "../executor/invoke.js";
import { describeError, reportError, type ValidCall } from "../state/call.js";
import type { Permission } from "../state/turn.js";
import { idempotencyKeyOf } from "../tools/catalogue.js";

/** The hooks may take this long before the records that the checks began with are read again. */
const STALE_AFTER_MS = 250;

/** Asks `authorize` before a call's turn has come. The answer serves that call, if it starts soon. */
export async function askAhead(call: ValidCall): Promise<Permission> {
  const permission = await new Hooks().authorize(call);
  const turn = call.turn.shared;
  turn.permissions = (turn.permissions ?? new Map()).set(call.sent, { permission, at: performance.now() });
  return permission;
}

/** Asks the application's `authorize` and the executor's `check` once for a call, however often it is checked. */
export class Hooks {
  #permission: Permission | undefined;
  #checked: { objection: Failure | undefined } | undefined;
  #askedAt: number | undefined;
  #objectedToWrite = false;

  async authorize(call: ValidCall): Promise<Permission> {
    const { session, turn, sent, tool, args } = call;
    const ahead = turn.permissions?.get(sent);
    turn.permissions?.delete(sent);
    if (ahead && performance.now() - ahead.at < STALE_AFTER_MS) this.#permission ??= ahead.permission;
    if (!this.#permission) {
      const { principal, context } = session;
      const ask = (): unknown =>
        session.services.authorize({ principal, context, tool: tool.name, input: args.input });
      this.#askedAt = performance.now();
      this.#permission = permissionOf(
        call,
        await new Invocation().run(ask, tool.policy.timeoutMs, turn.signal),
      );
    }
    return this.#permission;
  }

  async check(call: ValidCall, idempotencyKey: string | undefined): Promise<Failure | undefined> {
    if (call.tool.executor.check && !this.#checked) {
      const key = (): string => idempotencyKey ?? idempotencyKeyOf(call.tool, call.deliveryId());
      this.#checked = {
        objection: objectionOf(call, await callExecutor(call, "check", call.args.input, key)),
      };
      this.#objectedToWrite = call.tool.writes && this.#checked.objection !== undefined;
    }
    return this.#checked?.objection;
  }

  /**
   * True, once, if the hooks were slow, or if `check` objected to a write: what it saw may be the effect of a
   * duplicate that has overtaken this call.
   */
  outdatedRecords(): boolean {
    const wereSlow = this.#askedAt !== undefined && performance.now() - this.#askedAt > STALE_AFTER_MS;
    const outdated = wereSlow || this.#objectedToWrite;
    this.#askedAt = undefined;
    this.#objectedToWrite = false;
    return outdated;
  }

  /** After a wait, they are asked again. */
  forget(): void {
    this.#permission = undefined;
    this.#checked = undefined;
  }
}

function permissionOf(call: ValidCall, exit: Exit | Abandoned): Permission {
  if (exit.how !== "returned") return unfinished(call, exit, "authorize");
  if (exit.value === "allow") return call.tool.policy.approval === "required" ? "ask" : "allow";
  if (exit.value === "ask") return "ask";
  if (isObject(exit.value) && typeof exit.value.deny === "string")
    return denied(exit.value.deny, call.fingerprint());
  if (exit.value !== "deny")
    reportError(
      call,
      new TypeError('authorize must return "allow", "deny", "ask" or { deny: reason }.'),
      "authorize",
    );
  return NOT_AUTHORIZED;
}

function objectionOf(call: ValidCall, exit: Exit | Abandoned): Failure | undefined {
  if (exit.how === "returned") return undefined;
  if (exit.how === "failed") return declaredFailure(call, exit, "check") ?? CHECK_FAILED;
  return unfinished(call, exit, "check");
}

function unfinished(call: ValidCall, exit: Exit | Abandoned, stage: "authorize" | "check"): Failure {
  if (exit.how === "threw") return withDetails(CHECK_FAILED, describeError(call, exit.error, stage));
  if (exit.how === "timeout") return { ...CHECK_FAILED, timeoutStage: stage };
  return exit.how === "aborted" ? ABORTED : CHECK_FAILED;
}
