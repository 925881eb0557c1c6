import { isDeepStrictEqual } from "node:util";
import type { Scope } from "../../core/contract.js";
import type { Json } from "../../core/json.js";
import type { LoadedTool } from "../../gateway/tools/catalogue.js";
import { canonicalJson } from "../../values/canonical.js";
import { valuesAt } from "../../values/path.js";
import { differBeyondClock } from "./state.js";
import type { Run } from "./types.js";

// The rules for repeats, as they look from outside. Written apart from the gateway's, which they are to judge.

/** What a call means, by its contract. */
export interface Action {
  /** The values of its `key` fields. Undefined if it gives none. */
  key: Json | undefined;
  scope: Scope;
  /** What becomes of the same call again within that scope. */
  repeat: "runs" | "is replayed" | "may be confirmed";
}

/** `input` has its defaults. */
export function actionOf({ policy, newest }: LoadedTool, input: Json): Action {
  const { class: kind, scope: declared } = policy.idempotency;
  const values = newest.key?.map((steps) => valuesAt(input, steps));
  const key = values?.flat().some((value) => value !== null) ? values : undefined;
  // The scope is that of the key, so a call that leaves the key out has the default.
  const scope = values && !key && declared !== "call" ? "task" : declared;
  if (kind !== "non_idempotent_write" || scope === "call") return { key, scope, repeat: "runs" };
  return { key, scope, repeat: key || scope !== "task" ? "is replayed" : "may be confirmed" };
}

/** Whether snapshots around a run show an effect. A write that is safe to repeat may stamp its record each time. */
export function hasEffect({ policy }: LoadedTool, before: unknown, after: unknown): boolean {
  const { class: kind, resend } = policy.idempotency;
  return kind === "idempotent_write" || resend
    ? differBeyondClock(before, after)
    : !isDeepStrictEqual(before, after);
}

export type TaskCall = Omit<Run, "callId" | "idempotencyKey">;

const nameInTask = ({ principal, conversationId, taskId, tool, input }: TaskCall): string =>
  canonicalJson([principal, conversationId, taskId, tool, input]);

/** The effects that writes have had, and the repeats that the model has been offered. */
export class Effects {
  readonly #keys = new Set<string>();
  readonly #actions = new Set<string>();
  readonly #doubted = new Set<string>();
  readonly #confirmed = new Set<string>();
  #latest: string | undefined;

  /** The model has been told that this call will run if it sends it again. */
  doubted(call: TaskCall): void {
    this.#doubted.add(nameInTask(call));
  }

  /**
   * Notes an effect. If it is one too many, returns where it was the second, such as "within one task".
   * `observed`: the world was seen to change, as against a write that merely returned.
   */
  add(tool: LoadedTool, run: Run, observed: boolean): string | undefined {
    const { class: kind, resend } = tool.policy.idempotency;
    const call = nameInTask(run);
    const isConsecutive = this.#latest === call;
    this.#latest = call;
    if (kind === "idempotent_write") return observed && isConsecutive ? "in a row" : undefined;
    if (kind === "repeatable_write") return undefined;

    // Where the world cannot be seen, the contract's word that its backend honours the key must do.
    if (this.#keys.has(run.idempotencyKey)) return resend && !observed ? undefined : "under one key";
    this.#keys.add(run.idempotencyKey);

    const { key, scope, repeat } = actionOf(tool, run.input);
    if (scope === "call") return undefined;
    const { principal, conversationId, taskId, input } = run;
    const within = { principal: [], conversation: [conversationId], task: [conversationId, taskId] }[scope];
    const action = canonicalJson([principal, within, tool.name, key ? { key } : { input }]);
    const wasDoubted = this.#doubted.delete(call);
    if (!this.#actions.has(action)) this.#actions.add(action);
    else if (repeat === "may be confirmed" && wasDoubted && !this.#confirmed.has(call))
      this.#confirmed.add(call);
    else return `within one ${scope}`;
    return undefined;
  }
}
