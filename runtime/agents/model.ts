import {
  type AgentInputItem,
  type AgentOutputItem,
  type Model,
  type ModelRequest,
  type ModelResponse,
  type ResponseStreamEvent,
  Runner,
  Usage,
} from "@openai/agents";
import { concludeOrStop } from "../frameworks/ending.js";
import { requestSettings } from "../frameworks/request.js";
import { assistantMessage, withFilesPlaced } from "./attachments.js";
import { idsOf, isCall, isResult, openPause, restored } from "./history.js";
import { REFUSAL_TOOL } from "./refusal.js";
import { readResponse } from "./response.js";
import { OTHER_TASK, type Turns } from "./turns.js";
import type { Link } from "./types.js";

type Done = Extract<ResponseStreamEvent, { type: "response_done" }>;

/** The application's model, watched: only here are a whole response and its ending to be had. */
export class CheckedModel implements Model {
  readonly #link: Link;
  readonly #turns: Turns;
  #model: Model | string;
  /** The SDK's models do not tell their names, so that of an object is known only from a response. */
  #name: string | undefined;
  /** The calls that the model made when it should have had its last word. */
  readonly #lastCalls = new Set<string>();
  /** A filter may have taken a call out of the history. */
  readonly #usedIds = new Set<string>();

  constructor(model: Model | string, link: Link, turns: Turns) {
    this.#link = link;
    this.#turns = turns;
    this.#model = model;
    this.#name = typeof model === "string" ? model : undefined;
  }

  async getResponse(request: ModelRequest): Promise<ModelResponse> {
    const output = await this.#answerWithoutModel(request);
    if (output) return { output, usage: new Usage() };
    const response = await (await this.#resolve()).getResponse(await this.#prepare(request));
    const { responseId, providerData } = response;
    return { ...response, output: await this.#check(request, responseId, response.output, providerData) };
  }

  async *getStreamedResponse(request: ModelRequest): AsyncIterable<ResponseStreamEvent> {
    const output = await this.#answerWithoutModel(request);
    if (output) {
      const usage = { requests: 0, inputTokens: 0, outputTokens: 0, totalTokens: 0 };
      yield { type: "response_started" };
      yield withOutput({ type: "response_done", response: { id: "", usage, output: [] } }, output);
      return;
    }
    const raw: unknown[] = [];
    // The provider's last event, which says how the response ended, comes after this one.
    let done: Done | undefined;
    for await (const event of (await this.#resolve()).getStreamedResponse(await this.#prepare(request))) {
      if (event.type === "model") raw.push(event.event);
      if (event.type === "response_done") done = event;
      else yield event;
    }
    if (done) yield withOutput(done, await this.#check(request, done.response.id, done.response.output, raw));
  }

  getRetryAdvice: NonNullable<Model["getRetryAdvice"]> = (failure) =>
    typeof this.#model === "string" ? undefined : this.#model.getRetryAdvice?.(failure);

  async #resolve(): Promise<Model> {
    // The SDK gives its default provider only to a runner.
    if (typeof this.#model === "string")
      this.#model = await new Runner().config.modelProvider.getModel(this.#model);
    return this.#model;
  }

  /** The calls that were held, or the message of a stop that the model has ignored. */
  async #answerWithoutModel(request: ModelRequest): Promise<AgentOutputItem[] | undefined> {
    checkRequest(request);
    const history = historyOf(request);
    const open = openPause(history);
    if (open) {
      const released = await this.#turns.proceed(open.pause, handoffsOf(request));
      if (released?.length) return released;
      if (!released && !open.hasMovedOn) throw new TypeError(OTHER_TASK);
    }
    const answered = idsOf(history.filter(isResult));
    const stop = (await this.#turns.end(answered)) ?? this.#link.task.stop;
    const isOver = answered.filter((id) => this.#lastCalls.delete(id)).length > 0;
    return isOver && stop ? [assistantMessage(stop.message)] : undefined;
  }

  /** What the model is really sent. */
  async #prepare(request: ModelRequest): Promise<ModelRequest> {
    const { host } = this.#link;
    const { modelSettings } = request;
    const tools = request.tools.filter(({ name }) => name !== REFUSAL_TOOL.name);
    const { toolChoice, signal } = requestSettings(host, {
      model: this.#name,
      toolCount: tools.length + request.handoffs.length,
      isAuto: (modelSettings.toolChoice ?? "auto") === "auto",
      signal: request.signal,
    });
    const history = await restored(this.#link, historyOf(request));
    for (const id of idsOf(history.filter(isCall))) this.#usedIds.add(id);
    return {
      ...request,
      tools,
      input: withFilesPlaced(history, host, this.#name),
      modelSettings: toolChoice ? { ...modelSettings, toolChoice } : modelSettings,
      ...(signal && { signal }),
    };
  }

  /** Checks a response as one turn, and returns the items that the SDK may have now. */
  async #check(
    request: ModelRequest,
    id: string | undefined,
    given: readonly AgentOutputItem[],
    raw: unknown,
  ): Promise<AgentOutputItem[]> {
    const { task, host, listeners } = this.#link;
    const wasStopped = task.stop !== undefined;
    this.#name = modelNameIn(raw) ?? this.#name;
    const { output, ...reading } = await readResponse(host, request, { output: given, raw }, this.#usedIds);
    const turn = await host.checkTurn({
      ...reading,
      ...listeners,
      id: `${id} ${historyOf(request).length}`,
      model: this.#name,
      signal: request.signal,
    });
    const order = idsOf(output.filter(isCall));
    if (wasStopped || reading.ending === "refused") for (const call of order) this.#lastCalls.add(call);
    if (reading.calls.length > 0)
      return this.#turns.release(turn, output, { order, handoffs: handoffsOf(request) });
    await concludeOrStop(host, turn, reading.ending);
    return output;
  }
}

function checkRequest({ previousResponseId, conversationId, tools }: ModelRequest): void {
  if (previousResponseId || conversationId)
    throw new TypeError(
      "toolc/agents needs the whole history. Use a `session` or `result.history` in place of `previousResponseId` and `conversationId`.",
    );
  if (!tools.some(({ name }) => name === REFUSAL_TOOL.name))
    throw new TypeError(
      `The agent lacks ${REFUSAL_TOOL.name}. Give it all the tools of agentTools, and choose among them with the task's \`tools\` option.`,
    );
}

function historyOf({ input }: ModelRequest): AgentInputItem[] {
  return typeof input === "string" ? [{ role: "user", content: input }] : input;
}

function handoffsOf({ handoffs }: ModelRequest): string[] {
  return handoffs.map(({ toolName }) => toolName);
}

function withOutput(done: Done, output: AgentOutputItem[]): Done {
  return { ...done, response: { ...done.response, output: output as Done["response"]["output"] } };
}

function modelNameIn(raw: unknown): string | undefined {
  const events = [raw].flat() as ({ model?: string; response?: { model?: string } } | undefined)[];
  return events.map((event) => event?.model ?? event?.response?.model).find(Boolean);
}
