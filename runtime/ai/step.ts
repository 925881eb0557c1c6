import { stopped } from "../gateway/budget.js";
import { TurnState } from "../gateway/delivery.js";
import { handleResponse } from "../gateway/handle.js";
import type { Runner } from "../gateway/runner.js";
import { type Session, updateTask } from "../gateway/session.js";
import type { CallResult, HandleOptions, ToolCall } from "../gateway/types.js";
import { digest } from "../ledger/keys.js";
import type { Ending, Reading, WireCall } from "../providers/protocol.js";
import { protocolFor } from "../providers/protocols.js";
import type { ModelProvider } from "../providers/types.js";
import type { CallPart, ModelRequest } from "./types.js";

const TOOL_MISSING = { code: "REQUIRED_TOOL_MISSING", message: "The model did not call a required tool." };

/** What the steps of one `aiTools` share. */
export interface Link extends Pick<HandleOptions, "onCall"> {
  session: Session;
  runner: Runner;
  /** The signal that the task was opened with. */
  signal: AbortSignal | undefined;
  /** How many pieces of work have joined a signal to it. */
  joined: number;
  /** The call ids in any history or response so far. */
  usedIds: Set<string>;
}

export function eitherSignal(
  a: AbortSignal | undefined,
  b: AbortSignal | undefined,
): AbortSignal | undefined {
  return a && b && a !== b ? AbortSignal.any([a, b]) : (a ?? b);
}

/** Lets the SDK's signal abort the task's calls while `work` lasts. */
async function withSignal<T>(
  link: Link,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  link.joined++;
  link.session.signal = eitherSignal(link.session.signal, signal);
  try {
    return await work();
  } finally {
    if (--link.joined === 0) link.session.signal = link.signal;
  }
}

/** Delivers one call by itself, as `task.call` does. */
export async function deliverAlone(
  link: Link,
  call: ToolCall,
  signal: AbortSignal | undefined,
  turn?: TurnState,
): Promise<CallResult> {
  const { session, runner, onCall } = link;
  const answer = await withSignal(
    link,
    signal,
    () => new Promise<CallResult>((resolve) => runner.call(call, resolve, turn)),
  );
  if (onCall) session.services.notify("onCall", () => onCall(structuredClone(answer)));
  return answer;
}

/** One response of the model, taken down before the SDK parses it, and answered as one turn of the gateway's. */
export class Step {
  /** The calls that are the gateway's to answer, by id. */
  readonly calls = new Map<string, WireCall>();
  /** The task had stopped before the request, or the model has declined to go on. */
  isLast: boolean;
  ending: Ending = "incomplete";
  readonly #link: Link;
  readonly #request: ModelRequest;
  /** Of every tool called, whoever answers it. */
  readonly #names = new Set<string>();
  #turn: TurnState | undefined;
  #answers: Promise<Map<string, CallResult>> | undefined;

  constructor(link: Link, request: ModelRequest) {
    this.#link = link;
    this.#request = request;
    this.isLast = link.session.task.stop !== undefined;
    for (const { role, content } of request.prompt) {
      if (role !== "assistant") continue;
      for (const part of content) if (part.type === "tool-call") link.usedIds.add(part.toolCallId);
    }
  }

  /** Some servers leave ids blank or repeat them, and a new call would pass for the redelivery of an old one. */
  uniqueId(given: string): string {
    const { usedIds } = this.#link;
    const id = given.trim() !== "" && !usedIds.has(given) ? given : digest(given, usedIds.size).slice(0, 9);
    usedIds.add(id);
    return id;
  }

  /** False for a call that is left to the SDK: one to the application's own tool, or to one that it has hidden. */
  take({ toolCallId: id, toolName: name, input }: CallPart): boolean {
    this.#names.add(name);
    const isShown = this.#request.tools?.some((tool) => tool.name === name) === true;
    if (isShown !== this.#link.session.offers.byName.has(name)) return false;
    this.calls.set(id, { id, name, arguments: input, fault: undefined });
    return true;
  }

  /** Calls wait until the SDK asks about them. A response without any is concluded at once. */
  async end(ending: Ending, id: string | undefined, model: string | undefined): Promise<void> {
    const { session } = this.#link;
    this.isLast ||= ending === "refused";
    // A history has no response ids, so for an approval's sake deliveries go by the calls' own.
    const parts = [session.conversation.salt, id, this.#request.prompt.length, [...this.calls.keys()]];
    this.#turn = new TurnState(digest(...parts), undefined, model);
    this.ending = ending;
    if (this.calls.size > 0) {
      // The SDK discards a response that ignores the application's choice of tool, so none of it may run.
      const choice = this.#request.toolChoice;
      if (choice?.type === "tool" && !this.#names.has(choice.toolName)) this.ending = "malformed";
      return;
    }
    if (ending === "calls") this.ending = this.#names.size > 0 ? "paused" : "finished";
    const { next } = await this.#handle();
    // The SDK's loop ends with this answer, so the model cannot be reminded.
    if (next === "continue" && this.ending === "finished")
      await updateTask(session, (task) => stopped(task, TOOL_MISSING));
  }

  /** Whether the whole turn has been started, or may be because none of it can run. */
  get isGoverned(): boolean {
    return this.#answers !== undefined || this.ending !== "calls";
  }

  /** The first question runs the whole turn, in the gateway's order. */
  async answer(id: string): Promise<CallResult> {
    this.#answers ??= this.#handle().then(({ calls }) => new Map(calls.map((call) => [call.id, call])));
    return (await this.#answers).get(id) as CallResult;
  }

  /** Answers one call of this turn, and starts no other. */
  answerAlone(call: WireCall): Promise<CallResult> {
    if (this.isGoverned) return this.answer(call.id);
    this.calls.delete(call.id);
    return deliverAlone(this.#link, call, this.#request.abortSignal, this.#turn);
  }

  #handle(): ReturnType<typeof handleResponse> {
    const { session, runner, onCall } = this.#link;
    const reading = {
      id: undefined,
      model: undefined,
      ending: this.ending,
      calls: [...this.calls.values()],
      // The SDK writes the history. An event says that a result was delivered if there is a message for it.
      response: {} as Reading["response"],
      messages: (results: readonly object[]) => [...results] as ReturnType<Reading["messages"]>,
    };
    const protocol = protocolFor(session.provider as ModelProvider);
    return withSignal(this.#link, this.#request.abortSignal, () =>
      session.services.during(() =>
        handleResponse(session, runner, protocol, reading, { onCall }, this.#turn),
      ),
    );
  }
}
