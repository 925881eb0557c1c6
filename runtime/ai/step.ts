import { uniqueId } from "../frameworks/calls.js";
import { concludeOrStop, endingWithoutCalls } from "../frameworks/ending.js";
import type { Ending, HandleOptions, TaskBase } from "../gateway/api/index.js";
import type { CheckedTurn, TaskHost } from "../gateway/host.js";
import { noteOf } from "./notes.js";
import { type ClientCall, endingOf, isClientCall, type Part, withReadCalls } from "./response.js";
import { Round } from "./round.js";
import type { CallPart, ModelRequest, ModelResponse, NotePart } from "./types.js";

/** What the steps of one `aiTools` share. */
export interface Link extends Pick<HandleOptions, "onCall" | "onProgress"> {
  task: Pick<TaskBase, "stop">;
  host: TaskHost;
  approver: string | undefined;
  /** The call ids in any history or response so far. */
  usedIds: Set<string>;
  /** By call id: results that say more than their output, and are not yet in a note. */
  told: Map<string, string>;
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

/** A call whose input is being streamed. */
interface Streamed {
  id: string;
  /** It may be held, and then a UI must not have seen it start: it would wait for it for ever. */
  mayWait: boolean;
}

/** One response of the model, taken down and checked as one turn before the SDK parses it. */
export class Step {
  /** The task had stopped before the request, or the model has declined to go on. */
  isLast: boolean;
  /** Set once a response with calls for the gateway has ended. */
  round: Round | undefined;
  readonly #link: Link;
  readonly #request: ModelRequest;
  /** By the server's id, which it may repeat. */
  readonly #streamed = new Map<string, Streamed[]>();
  #hasStreamedCall = false;

  constructor(link: Link, request: ModelRequest) {
    this.#link = link;
    this.#request = request;
    this.isLast = link.task.stop !== undefined;
    for (const { role, content } of request.prompt) {
      if (role !== "assistant") continue;
      for (const part of content) if (part.type === "tool-call") link.usedIds.add(part.toolCallId);
    }
  }

  /** The call that a piece of input belongs to. */
  async streamed(part: { id: string; toolName?: string; providerExecuted?: boolean }): Promise<Streamed> {
    const { host } = this.#link;
    const { id, toolName, providerExecuted } = part;
    if (toolName !== undefined && !providerExecuted) {
      const isOurs = !this.#isOthers(toolName);
      const mayWait =
        isOurs &&
        (this.#hasStreamedCall || !host.findTool(toolName) || (await host.hasPrerequisites(toolName)));
      this.#hasStreamedCall ||= isOurs;
      this.#streamed.set(id, [
        ...(this.#streamed.get(id) ?? []),
        { id: uniqueId(id, this.#link.usedIds), mayWait },
      ]);
    }
    return this.#streamed.get(id)?.at(-1) ?? { id, mayWait: false };
  }

  /** Takes a whole response down, and gives its parts and its reason as the SDK is to have them. */
  async end<P extends Part>(
    given: readonly P[],
    facts: ResponseFacts,
  ): Promise<{ parts: (P | CallPart | NotePart)[]; finishReason?: FinishReason }> {
    const others = this.#request.tools?.map(({ name }) => name).filter((name) => this.#isOthers(name));
    const read = await this.#link.host.read(facts.raw, others);
    const found = read ? withReadCalls(given, read, (name) => this.#isOthers(name)) : given;
    const parts = found.map((part) =>
      isClientCall(part) ? { ...part, toolCallId: this.#idOf(part) } : part,
    );
    const all = parts.filter(isClientCall) as ClientCall[];
    // A call to the application's own tool, or to one that it has hidden, is left to the SDK.
    const calls = all.filter(
      ({ toolName }) => this.#isShown(toolName) === (this.#link.host.findTool(toolName) !== undefined),
    );
    const ending = this.#endingOf(
      facts.hasFailed ? "failed" : (read?.ending ?? endingOf(facts.finishReason)),
      all,
      calls,
    );
    this.isLast ||= ending === "refused";
    const turn = await this.#check(ending, calls, facts);
    if (calls.length === 0) {
      await concludeOrStop(this.#link.host, turn, ending);
      return { parts };
    }
    const mayRun = ending === "calls";
    this.round = new Round(
      turn,
      calls,
      all.map(({ toolCallId }) => toolCallId),
      mayRun,
    );
    if (!mayRun) return { parts };
    return {
      parts: await this.round.release(parts),
      finishReason: { unified: "tool-calls", raw: facts.finishReason?.raw },
    };
  }

  takeNotes(): NotePart[] {
    const { told } = this.#link;
    const notes = told.size > 0 ? [noteOf("told", Object.fromEntries(told))] : [];
    told.clear();
    return notes;
  }

  #isShown(name: string): boolean {
    return this.#request.tools?.some((tool) => tool.name === name) === true;
  }

  #isOthers(name: string): boolean {
    return !this.#link.host.findTool(name) && this.#isShown(name);
  }

  #idOf({ toolCallId }: CallPart): string {
    return this.#streamed.get(toolCallId)?.shift()?.id ?? uniqueId(toolCallId, this.#link.usedIds);
  }

  /** The ending as it concerns the gateway's own `calls`. */
  #endingOf(ending: Ending, all: readonly CallPart[], calls: readonly CallPart[]): Ending {
    if (calls.length === 0) return endingWithoutCalls(ending, all.length > 0);
    const { toolChoice } = this.#request;
    // The SDK discards a response that ignores the application's choice of tool, so nobody must be asked about it.
    const isDiscarded =
      toolChoice?.type === "tool" && !all.some(({ toolName }) => toolName === toolChoice.toolName);
    return isDiscarded ? "malformed" : ending;
  }

  #check(
    ending: Ending,
    calls: readonly ClientCall[],
    { id, modelId: model, text }: ResponseFacts,
  ): Promise<CheckedTurn> {
    const { host, onCall, onProgress } = this.#link;
    const { prompt, abortSignal: signal } = this.#request;
    return host.checkTurn({
      id: `${id} ${prompt.length}`,
      model,
      ending,
      calls: calls.map(({ toolCallId, toolName, input, fault }) => ({
        id: toolCallId,
        name: toolName,
        arguments: input,
        fault,
      })),
      text,
      signal,
      onCall,
      onProgress,
    });
  }
}
