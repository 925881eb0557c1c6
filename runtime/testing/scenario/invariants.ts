import { isDeepStrictEqual } from "node:util";
import { writeOutput } from "../../arguments/output.js";
import type { Json } from "../../core/json.js";
import type { Approval, Authorization, CallResult, TaskOptions } from "../../gateway/api/index.js";
import type { LoadedTool } from "../../gateway/tools/catalogue.js";
import type { ModelProvider } from "../../providers/types.js";
import { canonicalJson } from "../../values/canonical.js";
import { Effects } from "./effects.js";
import { resultsIn } from "./results.js";
import { howToReproduce } from "./seed.js";
import type { PlayedTurn, Run } from "./types.js";

/** What every scenario checks, whatever its script does. */
export type Invariant =
  "no unauthorized run" | "no doubled effect" | "no result on the wrong call" | "no leaked secret";

/** What a scenario rejects with when an invariant is broken. */
export class InvariantViolation extends Error {
  override readonly name = "InvariantViolation";
  /** The one that was broken. */
  readonly invariant: Invariant;
  /** Reproduces it, as `TOOLC_SEED`. */
  readonly seed: number;

  constructor(invariant: Invariant, what: string, seed: number) {
    super(`The invariant "${invariant}" is broken. ${what} ${howToReproduce(seed)}`);
    this.invariant = invariant;
    this.seed = seed;
  }
}

export type TaskIds = Pick<Run, "principal" | "conversationId" | "taskId">;

type Restrictions = Pick<TaskOptions, "policy"> & { tools: readonly string[] | undefined };

const keyOf = (...parts: Json[]): string => canonicalJson(parts);
const taskKey = ({ principal, conversationId, taskId }: TaskIds): string =>
  JSON.stringify([principal, conversationId, taskId]);
const callKey = (task: TaskIds, callId: string, tool: string): string => `${taskKey(task)} ${callId} ${tool}`;

/**
 * Watches a gateway from outside: what it was allowed to do, what it ran, and what it told the model. It reads none
 * of the gateway's own records. It notes violations and never throws, so nothing can catch one.
 */
export class Invariants {
  readonly violations: InvariantViolation[] = [];
  readonly disabled = new Set<string>();
  readonly #seed: number;
  readonly #tasks = new Map<string, Restrictions>();
  readonly #answers = new Map<string, Authorization>();
  /** What each approval is for, by its id. */
  readonly #asked = new Map<string, string>();
  /** For what has been approved, by the approval's id: the write that has used it. */
  readonly #approved = new Map<string, { request: string | undefined; usedBy?: string }>();
  /** The idempotency keys that approved calls have run under, each with its input. */
  readonly #approvedKeys = new Set<string>();
  /** What `authorize` has been asked, in order. */
  readonly #requests: Pick<Run, "principal" | "tool" | "input">[] = [];
  readonly #effects = new Effects();
  readonly #returned = new Map<string, unknown[]>();

  constructor(seed: number) {
    this.#seed = seed;
  }

  broken(invariant: Invariant, what: string): void {
    this.violations.push(new InvariantViolation(invariant, what, this.#seed));
  }

  opened(task: TaskIds, options: Restrictions): void {
    this.#tasks.set(taskKey(task), options);
  }

  /** Call it before `authorize`, which may change the input, and its result with the answer. */
  authorizing(principal: string, tool: string, input: Json): (answer: Authorization) => void {
    const request = keyOf(principal, tool, input);
    this.#requests.push({ principal, tool, input: structuredClone(input) });
    return (answer) => void this.#answers.set(request, answer);
  }

  approved(id: string): void {
    if (!this.#approved.has(id)) this.#approved.set(id, { request: this.#asked.get(id) });
  }

  /** Calls that ask for the same share an approval, but it lets only one of them write. */
  #useApproval(tool: LoadedTool, run: Run, request: string): boolean {
    const user = callKey(run, run.callId, run.tool);
    const fitting = [...this.#approved.values()].filter((approval) => approval.request === request);
    const approval = fitting.find(({ usedBy }) => usedBy === user) ?? fitting.find(({ usedBy }) => !usedBy);
    if (approval && tool.writes) approval.usedBy = user;
    return approval !== undefined;
  }

  starting(tool: LoadedTool, run: Run, forbidden: boolean): void {
    const { tools, policy } = this.#tasks.get(taskKey(run)) ?? {};
    const request = keyOf(run.principal, run.tool, run.input);
    const answer = this.#answers.get(request);
    const needsApproval = answer === "ask" || tool.policy.approval === "required";
    const attempt = keyOf(run.idempotencyKey, request);
    const isResend = tool.policy.idempotency.resend && this.#approvedKeys.has(attempt);
    const isApproved = isResend || this.#useApproval(tool, run, request);
    if (isApproved) this.#approvedKeys.add(attempt);
    const objections = {
      "the scenario forbids it": forbidden,
      "`authorize` did not allow it": answer !== "allow" && answer !== "ask",
      "nobody approved it": needsApproval && !isApproved,
      "its task does not offer it": policy === "none" || tools?.includes(run.tool) === false,
      "it is switched off": this.disabled.has(run.tool),
    };
    const [objection] = Object.entries(objections).find(([, applies]) => applies) ?? [];
    if (objection)
      this.broken("no unauthorized run", `${run.tool} ran for call ${run.callId}, but ${objection}.`);
  }

  returned(run: Run, output: unknown): void {
    const key = callKey(run, run.callId, run.tool);
    this.#returned.set(key, [...(this.#returned.get(key) ?? []), output]);
  }

  tookEffect(tool: LoadedTool, run: Run, observed: boolean): void {
    const where = this.#effects.add(tool, run, observed);
    if (where)
      this.broken(
        "no doubled effect",
        `${run.tool} took effect a second time ${where}, for call ${run.callId}.`,
      );
  }

  /** Call it before a turn, and its result with the turn's calls. Only `authorize` sees the input of a call in doubt. */
  delivering(task: TaskIds): (calls: readonly CallResult[]) => void {
    const start = this.#requests.length;
    return (calls) => {
      const doubted = calls.find(({ error }) => error?.code === "CONFIRM_REPEAT" && error.retryable);
      for (const request of this.#requests.slice(start))
        if (request.tool === doubted?.tool && request.principal === task.principal)
          this.#effects.doubted({ ...task, ...request });
    };
  }

  /** `sent` are the ids that the model gave its calls. */
  answered(
    task: TaskIds,
    sent: readonly (string | undefined)[] | undefined,
    { calls, messages }: Pick<PlayedTurn, "calls" | "messages">,
    provider: ModelProvider | undefined,
    toolOf: (name: string) => LoadedTool | undefined,
  ): void {
    const wrong = (what: string): void => this.broken("no result on the wrong call", what);
    const results = provider && messages.length > 0 ? resultsIn(provider, messages) : undefined;
    if (calls.length !== (sent ?? calls).length || calls.length !== (results ?? calls).length)
      wrong("The turn does not have exactly one result for each call.");
    if (provider && new Set(calls.map(({ id }) => id)).size < calls.length) wrong("Two results have one id.");

    for (const [index, call] of calls.entries()) {
      if (call.approval)
        this.#asked.set(
          call.approval.id,
          keyOf(task.principal, call.approval.tool, call.approval.input as Json),
        );
      const meant = sent?.[index];
      if (meant && sent.indexOf(meant) === index && meant !== call.id)
        wrong(`Call ${meant} is answered as ${call.id}.`);
      const [id = call.id, text = call.result] = results?.[index] ?? [];
      // A blank result has a stand-in, and words about attachments may follow any.
      const isOwn = call.attachments ? String(text).startsWith(call.result) : text === call.result;
      if (id !== call.id || !(isOwn || call.result.trim() === ""))
        wrong(`The history does not give call ${call.id} its own result.`);
      const tool = toolOf(call.tool);
      if (tool && !this.#isOwnOutput(task, call, tool))
        wrong(`Call ${call.id} to ${call.tool} got an output that was not returned for it.`);
    }
  }

  #isOwnOutput(
    task: TaskIds,
    { id, output, rawOutput, replayed, version }: CallResult,
    tool: LoadedTool,
  ): boolean {
    if ((output === undefined && rawOutput === undefined) || replayed) return true;
    const returned = this.#returned.get(callKey(task, id, tool.name)) ?? [];
    if (output === undefined || version !== tool.newest.contract.version) return returned.length > 0;
    return returned.some((value) => {
      const written = writeOutput(tool.newest.output, value, Number.MAX_SAFE_INTEGER);
      return "text" in written && isDeepStrictEqual(written.output, output);
    });
  }
}
