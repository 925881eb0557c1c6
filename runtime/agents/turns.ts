import type { AgentOutputItem, RunContext } from "@openai/agents";
import { deciderOf } from "../frameworks/approver.js";
import type { CallResult, Stop, ToolCall } from "../gateway/api/index.js";
import type { CheckedTurn, ResumedTurn } from "../gateway/host.js";
import { idsOf, isCall } from "./history.js";
import { noteOf, type Pause, withNote } from "./notes.js";
import { parseObject } from "./refusal.js";
import type { CallItem, Link } from "./types.js";

type Answers = Pick<RunContext, "isToolApproved" | "getRejectionMessage">;

export const OTHER_TASK =
  "This run was interrupted in another task, or its state has been changed. Open the task with the same conversation, id and principal.";

/**
 * The turns whose calls the SDK is running. It runs every call that it is given and does not ask about, so a call
 * that is behind an approval is kept from it, and given to it later as a response of its own.
 */
export class Turns {
  readonly #link: Link;
  /** By call id, for the calls that were ready. */
  readonly #ready = new Map<string, CheckedTurn>();
  /** By ticket. */
  readonly #paused = new Map<string, Promise<ResumedTurn | undefined>>();
  readonly #waiting = new Set<string>();
  readonly #invoked = new Set<string>();
  /** The latest of the writes of people's answers, which are made one at a time. */
  #decisions: Promise<unknown> = Promise.resolve();

  constructor(link: Link) {
    this.#link = link;
  }

  /** The SDK asks again, perhaps in another process, about an interruption that was left unanswered. */
  async needsApproval(call: ToolCall): Promise<boolean> {
    if (this.#ready.has(call.id)) return false;
    return this.#waiting.has(call.id) || (await this.#link.host.findApproval(call)) !== undefined;
  }

  /** Plans a turn, and returns the items that the SDK may have now. A handoff goes last, since it ends the turn. */
  async release(
    turn: CheckedTurn,
    output: readonly AgentOutputItem[],
    { order, handoffs }: { order: string[]; handoffs: readonly string[] },
  ): Promise<AgentOutputItem[]> {
    const { ready, waiting, held: heldIds, ticket } = await turn.plan({ approvedRunFirst: true });
    for (const id of ready) this.#ready.set(id, turn);
    for (const { id } of waiting) this.#waiting.add(id);
    if (!ticket) return [...output];
    // The ticket cannot know what the ready calls will do, and the held ones depend on that.
    if (waiting.length === 0) this.#paused.set(ticket, Promise.resolve({ turn, calls: [], waiting: [] }));
    const calls = output.filter(isCall);
    const held = [
      ...calls.filter(({ callId }) => heldIds.includes(callId)),
      ...calls.filter(({ name }) => handoffs.includes(name)),
    ];
    // An invocation sees only its own call, and a history may keep only the calls that have results.
    const bearers = [...waiting.map(({ id }) => id), ...ready.slice(0, 1)];
    return output.flatMap((item) => {
      if (!isCall(item)) return item;
      if (held.includes(item)) return [];
      return bearers.includes(item.callId) ? withNote(item, { pause: { ticket, order, held } }) : item;
    });
  }

  /** Runs one call, for the SDK's invocation of its tool. */
  async run(
    call: CallItem,
    text: string,
    context: Answers,
    signal: AbortSignal | undefined,
  ): Promise<CallResult> {
    const { callId: id, name } = call;
    const { pause } = noteOf(call);
    this.#invoked.add(id);
    const turn = this.#ready.get(id) ?? (pause && (await this.#decide(pause, call, context)));
    if (turn) return turn.runCall(id, { input: parseObject(text) ?? text, signal });
    // The application's own `needsApproval` stopped this call, and the run has been resumed elsewhere.
    return this.#link.host.call({ id, name, arguments: text }, { ...this.#link.listeners, signal });
  }

  /** Goes on after a pause, and returns the next of its held calls. Undefined if the pause is not this task's. */
  async proceed(pause: Pause, handoffs: readonly string[]): Promise<AgentOutputItem[] | undefined> {
    const resumed = await this.#resume(pause);
    this.#paused.delete(pause.ticket);
    if (!resumed) return undefined;
    const { turn, waiting } = resumed;
    // The SDK answers a rejected call by itself. The ledger must hear of it, or the call could yet be approved.
    for (const id of waiting) if (!this.#invoked.has(id)) await turn.decline(id, deciderOf(this.#link));
    const released = await this.release(turn, pause.held, { order: pause.order, handoffs });
    if (!idsOf(released.filter(isCall)).some((id) => this.#ready.has(id) || this.#waiting.has(id)))
      await turn.end();
    return released;
  }

  /** Concludes the turns of these calls, of which a guardrail may have stopped some. */
  async end(ids: readonly string[]): Promise<Stop | undefined> {
    let stop: Stop | undefined;
    for (const id of ids) {
      stop = (await this.#ready.get(id)?.end())?.stop ?? stop;
      this.#ready.delete(id);
    }
    return stop;
  }

  /** Records what the person has said of a pause's calls, and returns the turn if this call is one of them. */
  async #decide(
    pause: Pause,
    { callId: id, name, arguments: sent }: CallItem,
    context: Answers,
  ): Promise<CheckedTurn | undefined> {
    const { host, approver } = this.#link;
    const resumed = await this.#resume(pause);
    if (!resumed) throw new TypeError(OTHER_TASK);
    if (!resumed.waiting.includes(id)) return undefined;
    const answerTo = (callId: string, toolName: string): boolean | undefined =>
      context.isToolApproved({ toolName, callId });
    const decided = this.#decisions.then(async () => {
      for (const call of resumed.calls)
        if (resumed.waiting.includes(call.id) && answerTo(call.id, call.name) === false)
          await resumed.turn.decline(
            call.id,
            deciderOf(this.#link),
            context.getRejectionMessage(call.name, call.id),
          );
      if (approver === undefined || answerTo(id, name) !== true) return;
      const approval = await host.findApproval({ id, name, arguments: sent });
      if (approval) await host.decide(approval, "approved", approver);
    });
    this.#decisions = decided.catch(() => undefined);
    await decided;
    // Calls keep their order only if they start together, however slow the ledger is.
    await this.#decisions;
    return resumed.turn;
  }

  #resume({ ticket }: Pause): Promise<ResumedTurn | undefined> {
    const resumed =
      this.#paused.get(ticket) ??
      this.#link.host.resume(ticket, this.#link.listeners).catch((error) => {
        this.#paused.delete(ticket);
        throw error;
      });
    this.#paused.set(ticket, resumed);
    return resumed;
  }
}
