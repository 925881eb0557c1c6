import { hash } from "node:crypto";
import type { CallResult, Ending, HandleOptions, TaskBase, ToolCall } from "../gateway/api/index.js";
import type { CheckedTurn, HostedCall, TaskHost } from "../gateway/host.js";
import { type ClientCall, endingOf, isClientCall, type Part, withReadCalls } from "./response.js";
import type { CallPart, ModelRequest, ModelResponse } from "./types.js";

const TOOL_MISSING = { code: "REQUIRED_TOOL_MISSING", message: "The model did not call a required tool." };
const CALL_BOTCHED = {
  code: "RESPONSE_INCOMPLETE",
  message: "The model meant to call a tool, but made no real call.",
};

/** What the steps of one `aiTools` share. */
export interface Link extends Pick<HandleOptions, "onCall" | "onProgress"> {
  task: Pick<TaskBase, "stop">;
  host: TaskHost;
  /** The call ids in any history or response so far. */
  usedIds: Set<string>;
}

type FinishReason = ModelResponse["finishReason"];

/** What is known of a response besides its parts. */
interface ResponseFacts {
  id: string | undefined;
  modelId: string;
  /** The provider's body, or its events. */
  raw: unknown;
  text: string;
  finishReason: FinishReason | undefined;
  hasFailed?: boolean;
}

/** One response of the model, taken down before the SDK parses it, and answered as one turn of the gateway's. */
export class Step {
  /** The calls that are the gateway's to answer, by id. */
  readonly calls = new Map<string, HostedCall>();
  /** The task had stopped before the request, or the model has declined to go on. */
  isLast: boolean;
  ending: Ending = "incomplete";
  readonly #link: Link;
  readonly #request: ModelRequest;
  /** Of every tool called, whoever answers it. */
  readonly #names = new Set<string>();
  /** For each id that the server has streamed, the ids under which those calls were passed on. */
  readonly #streamed = new Map<string, string[]>();
  #turn: CheckedTurn | undefined;
  #results: Promise<Map<string, CallResult>> | undefined;

  constructor(link: Link, request: ModelRequest) {
    this.#link = link;
    this.#request = request;
    this.isLast = link.task.stop !== undefined;
    for (const { role, content } of request.prompt) {
      if (role !== "assistant") continue;
      for (const part of content) if (part.type === "tool-call") link.usedIds.add(part.toolCallId);
    }
  }

  streamedId(part: { type: string; id: string; providerExecuted?: boolean }): string {
    const ids = this.#streamed.get(part.id) ?? [];
    if (part.type === "tool-input-start" && !part.providerExecuted)
      this.#streamed.set(part.id, [...ids, this.#uniqueId(part.id)]);
    return this.#streamed.get(part.id)?.at(-1) ?? part.id;
  }

  /** Some servers leave ids blank or repeat them, and a new call would pass for the redelivery of an old one. */
  #uniqueId(given: string): string {
    const { usedIds } = this.#link;
    const id =
      given.trim() !== "" && !usedIds.has(given)
        ? given
        : hash("sha256", JSON.stringify([given, usedIds.size])).slice(0, 9);
    usedIds.add(id);
    return id;
  }

  /** Takes a whole response down, and gives its parts and its reason as the SDK is to have them. */
  async end<P extends Part>(
    given: readonly P[],
    facts: ResponseFacts,
  ): Promise<{ parts: (P | CallPart)[]; finishReason: FinishReason | undefined }> {
    const { host } = this.#link;
    const others = this.#request.tools?.map(({ name }) => name).filter((name) => !host.findTool(name)) ?? [];
    const read = await host.read(facts.raw, others);
    const found = read ? withReadCalls(given, read, (name) => others.includes(name)) : given;
    const parts = found.map((part) => (isClientCall(part) ? this.#take(part) : part));
    const ending = facts.hasFailed ? "failed" : (read?.ending ?? endingOf(facts.finishReason));
    await this.#check(ending, facts);
    const finishReason =
      this.ending === "calls" ? { unified: "tool-calls" as const, raw: facts.finishReason?.raw } : undefined;
    return { parts, finishReason };
  }

  /** A call to the application's own tool, or to one that it has hidden, is left to the SDK. */
  #take({ fault, ...part }: ClientCall): CallPart {
    const { toolCallId: given, toolName: name, input } = part;
    const id = this.#streamed.get(given)?.shift() ?? this.#uniqueId(given);
    this.#names.add(name);
    const isShown = this.#request.tools?.some((tool) => tool.name === name) === true;
    if (isShown === (this.#link.host.findTool(name) !== undefined))
      this.calls.set(id, { id, name, arguments: input, fault });
    return { ...part, toolCallId: id };
  }

  /** Calls wait until the SDK asks about them. A response without any is concluded at once. */
  async #check(ending: Ending, { id, modelId: model, text }: ResponseFacts): Promise<void> {
    const { host, onCall, onProgress } = this.#link;
    const { prompt, toolChoice, abortSignal: signal } = this.#request;
    const calls = [...this.calls.values()];
    this.isLast ||= ending === "refused";
    this.ending = ending;
    if (calls.length === 0 && (ending === "calls" || ending === "finished"))
      this.ending = this.#names.size > 0 ? "paused" : "finished";
    // The SDK discards a response that ignores the application's choice of tool, so none of it may run.
    if (calls.length > 0 && toolChoice?.type === "tool" && !this.#names.has(toolChoice.toolName))
      this.ending = "malformed";
    this.#turn = await host.checkTurn({
      id: `${id} ${prompt.length}`,
      model,
      ending: this.ending,
      calls,
      text,
      signal,
      onCall,
      onProgress,
    });
    if (calls.length > 0) return;
    const { next, prompt: reminder } = await this.#turn.run();
    // The SDK's loop ends with this answer, so the model cannot be reminded.
    if (next !== "continue" || !reminder) return;
    const lacksTool = this.ending === "finished" && host.toolChoice === "required";
    await host.stop(lacksTool ? TOOL_MISSING : CALL_BOTCHED);
  }

  /** The first question runs the whole turn, in the gateway's order. */
  async answer(id: string): Promise<CallResult> {
    this.#results ??= this.#run();
    return (await this.#results).get(id) as CallResult;
  }

  /** Answers one call of this turn, and starts no other unless none of them can run. */
  async answerAlone({ id }: ToolCall): Promise<CallResult> {
    if (this.#results || this.ending !== "calls") return this.answer(id);
    this.calls.delete(id);
    return (await this.#run([id])).get(id) as CallResult;
  }

  async #run(ids?: readonly string[]): Promise<Map<string, CallResult>> {
    const outcome = await this.#turn?.run(ids);
    return new Map(outcome?.calls.map((call) => [call.id, call]));
  }
}
