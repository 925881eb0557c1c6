import { randomUUID } from "node:crypto";
import {
  type AIMessage,
  type BaseMessage,
  HumanMessage,
  RemoveMessage,
  type ToolMessage,
} from "@langchain/core/messages";
import type { StructuredToolInterface, ToolRunnableConfig } from "@langchain/core/tools";
import { deciderOf } from "../frameworks/approver.js";
import { concludeOrStop, endingWithoutCalls } from "../frameworks/ending.js";
import { requestSettings } from "../frameworks/request.js";
import type { TaskBase } from "../gateway/api/index.js";
import { checkOptionNames } from "../gateway/api/options.js";
import { hostTask, type ResumedTurn, type RunOptions, type TaskHost } from "../gateway/host.js";
import { askPerson } from "./approvals.js";
import { abandonEarlier, currentExchange, type Exchange, exchangeWith, idsIn } from "./history.js";
import { type Note, withNote } from "./note.js";
import type { Overheard } from "./overhear.js";
import { promptFor } from "./prompt.js";
import { takeDown } from "./response.js";
import { answerIn, resultMessage, standInFor } from "./results.js";
import { Round } from "./round.js";
import { toolFor } from "./tools.js";
import type { AskModel, LangChainOptions } from "./types.js";

/** An update of the graph's messages, and where to go with it. */
interface Move {
  messages: BaseMessage[];
  next: "model" | "tools" | "end";
}

/** How LangChain's and LangGraph's tool nodes say that they have no such tool. */
const NO_SUCH_TOOL = /^Error: (.* is not a valid tool|Tool ".*" not found)/s;

/**
 * The steps of an agent's loop. A response is checked, and its approvals are asked for, as it leaves the model;
 * an executor runs only in its tool. Any step may be the first in a process, or be run again.
 */
export class Loop {
  readonly tools: StructuredToolInterface[];
  readonly #task: Pick<TaskBase, "stop">;
  readonly #host: TaskHost;
  readonly #approver: string | undefined;
  readonly #listeners: RunOptions;
  /** By the turn's id. */
  readonly #rounds = new Map<string, Promise<Round>>();
  /** The ids of the turns that have got as far as the tools. */
  readonly #dispatched = new Set<string>();
  /** For a message that has lost its note, as when other middleware has made a new one of it. */
  #latest: Round | undefined;

  constructor(caller: string, task: Pick<TaskBase, "stop" | "spend">, options: LangChainOptions) {
    this.#host = hostTask(task);
    const { provider } = this.#host.info;
    if (!provider || provider === "mcp")
      throw new TypeError(`${caller} needs a task that was opened with a model's \`provider\`.`);
    checkOptionNames(caller, options, ["onCall", "onProgress", "approver"]);
    const { approver, ...listeners } = options;
    this.#task = task;
    this.#approver = approver;
    this.#listeners = listeners;
    this.tools = this.#host.listTools().map((listed) => toolFor(listed, provider, this.#execute.bind(this)));
  }

  get #decider(): string {
    return deciderOf({ host: this.#host, approver: this.#approver });
  }

  /** What the next request has. */
  prepare(
    messages: readonly BaseMessage[],
    request: { model: string | undefined; toolCount: number; isAuto: boolean },
  ): { messages: BaseMessage[]; toolChoice: Parameters<AskModel>[1] } {
    const { toolChoice } = requestSettings(this.#host, { ...request, signal: undefined });
    return { messages: promptFor(messages, this.#host), toolChoice };
  }

  /** Checks a response as one turn, and gives it as the graph is to keep it. `shown` names the request's tools. */
  async check(
    response: AIMessage,
    heard: Overheard,
    history: readonly BaseMessage[],
    shown: readonly string[],
  ): Promise<AIMessage> {
    const { calls, fields, ...read } = await takeDown(this.#host, response, heard, history, shown);
    const ending =
      calls.length > 0 ? read.ending : endingWithoutCalls(read.ending, fields.tool_calls.length > 0);
    const { model_name: name, model = name } = response.response_metadata;
    const turn = {
      id: `${response.id} ${history.length}`,
      model: model as string | undefined,
      ending,
      calls,
    };
    const note: Note = {
      turn,
      isLast: this.#task.stop !== undefined || ending === "refused",
      order: fields.tool_calls.map(({ id = "" }) => id),
      deferred: [],
      waiting: [],
    };

    const round = new Round(
      await this.#host.checkTurn({ ...turn, text: response.text, ...this.#listeners }),
      calls,
    );
    this.#rounds.set(turn.id, Promise.resolve(round));
    this.#latest = round;
    if (calls.length > 0) Object.assign(note, await round.plan(() => false));
    else note.prompt = (await round.turn.end()).prompt;
    return withNote(response, note, fields);
  }

  /** For an answer after which the model cannot be reminded of what it left undone. */
  async finish(history: readonly BaseMessage[]): Promise<void> {
    const turn = await this.#host.checkTurn({ id: `${history.length}`, ending: "finished", calls: [] });
    await concludeOrStop(this.#host, turn, "finished");
  }

  async afterModel(messages: readonly BaseMessage[]): Promise<Move> {
    const exchange = currentExchange(messages);
    if (!exchange) return { messages: [], next: "end" };
    const { message, note, results } = exchange;
    if (note.prompt) return { messages: [new HumanMessage(note.prompt)], next: "model" };
    const open = idsIn(message).filter((id) => !results.has(id));
    if (open.length === 0) return { messages: [], next: "end" };
    if (note.waiting.length > 0 && open.every((id) => note.deferred.includes(id)))
      return this.#decide(exchange);
    const held = note.turn.calls.filter(({ id }) => open.includes(id) && note.deferred.includes(id));
    return { messages: held.map((call) => standInFor(call, note.turn.id)), next: "tools" };
  }

  async beforeModel(messages: readonly BaseMessage[]): Promise<Move> {
    const isAborted = this.#host.info.signal?.aborted === true;
    const exchange = currentExchange(messages);
    if (!exchange)
      return {
        messages: await abandonEarlier(this.#host, messages, this.#decider),
        next: isAborted ? "end" : "model",
      };
    const { note, standIns } = exchange;
    this.#dispatched.add(note.turn.id);
    const reworded = await this.#reword(exchange);
    if (standIns.length > 0) {
      const move = await (note.waiting.length > 0 ? this.#decide(exchange) : this.#release(exchange));
      return { ...move, messages: [...reworded, ...move.messages] };
    }
    const round = await this.#rounds.get(note.turn.id);
    await round?.catchUp(exchange);
    await round?.turn.end();
    // A task that has stopped gets one more request, without tools, for the model's last word.
    return { messages: reworded, next: note.isLast || isAborted ? "end" : "model" };
  }

  /**
   * True, once, if other middleware has answered every call that was ready. LangChain then finds nothing to run and
   * ends, though calls are held.
   */
  takeStalled(messages: readonly BaseMessage[]): boolean {
    const exchange = currentExchange(messages);
    if (!exchange?.standIns.length || this.#dispatched.has(exchange.note.turn.id)) return false;
    const { message, note, results } = exchange;
    this.#dispatched.add(note.turn.id);
    return idsIn(message).every((id) => results.has(id) || note.deferred.includes(id));
  }

  /** Plans the calls that were held. Any that wait are asked about in the next step, once the plan is in the state. */
  async #release(exchange: Exchange): Promise<Move> {
    const { note, results } = exchange;
    await this.#resume(note);
    const round = await this.#roundOf(note);
    await round.catchUp(exchange);
    return moveOn(exchange, { ...note, ...(await round.plan((id) => results.has(id))) });
  }

  /** Records a person's decisions. All the remaining calls then start together, and the gateway orders them. */
  async #decide(exchange: Exchange): Promise<Move> {
    const { note, results } = exchange;
    const { turn, calls } = await this.#resume(note);
    const waiting = note.waiting.filter(({ id }) => !results.has(id));
    const reasons: Record<string, string> = {};
    for (const [index, decision] of (waiting.length > 0 ? askPerson(waiting) : []).entries()) {
      // The ticket is sealed, and the note is not.
      const call = calls.find(({ id }) => id === waiting[index]?.id);
      const approval = call && (await this.#host.findApproval(call));
      if (!approval) continue;
      if (decision.type === "reject") {
        await this.#host.decide(approval, "denied", this.#decider, decision.message);
        if (decision.message) reasons[call.id] = decision.message;
      } else if (this.#approver !== undefined) await this.#host.decide(approval, "approved", this.#approver);
    }
    const round = new Round(turn, calls);
    this.#rounds.set(note.turn.id, Promise.resolve(round));
    await round.catchUp(exchange);
    return moveOn(exchange, { ...note, waiting: [], deferred: [], reasons });
  }

  async #execute(name: string, input: unknown, config: ToolRunnableConfig): Promise<ToolMessage> {
    const { toolCall, signal, state } = config as ToolRunnableConfig & {
      state?: { messages?: BaseMessage[] };
    };
    const id = toolCall?.id || randomUUID();
    const exchange = exchangeWith(state?.messages ?? [], id);
    if (exchange) this.#dispatched.add(exchange.note.turn.id);
    const round = await (exchange ? this.#roundOf(exchange.note) : this.#latest);
    const call = round?.calls.find((one) => one.id === id && one.name === name);
    if (!round || !call) {
      // The application has made this call itself, or has put it in place of the model's.
      const options = { ...this.#listeners, signal };
      return resultMessage(name, await this.#host.call({ id, name, arguments: input }, options));
    }
    if (exchange) await round.catchUp(exchange);
    const answer = await round.run(call, input, signal);
    return resultMessage(
      name,
      answer,
      answer.state === "succeeded" ? undefined : exchange?.note.reasons?.[id],
    );
  }

  /** Puts the gateway's feedback in place of LangChain's. Until now, other middleware might have had such a tool. */
  async #reword({ note, results }: Exchange): Promise<ToolMessage[]> {
    const reworded: ToolMessage[] = [];
    for (const call of note.turn.calls) {
      const given = results.get(call.id);
      if (!given || this.#host.findTool(call.name) || answerIn(given) || !NO_SUCH_TOOL.test(given.text))
        continue;
      const result = resultMessage(call.name, await (await this.#roundOf(note)).run(call));
      result._updateId(given.id);
      reworded.push(result);
    }
    return reworded;
  }

  #roundOf(note: Note): Promise<Round> {
    const { id } = note.turn;
    const round = this.#rounds.get(id) ?? this.#restore(note);
    this.#rounds.set(id, round);
    // A retry must not meet the same failure.
    round.catch(() => this.#rounds.delete(id));
    return round;
  }

  /** To the gateway, a response that is checked again is a redelivery. */
  async #restore(note: Note): Promise<Round> {
    if (!note.reasons)
      return new Round(await this.#host.checkTurn({ ...note.turn, ...this.#listeners }), note.turn.calls);
    const { turn, calls } = await this.#resume(note);
    return new Round(turn, calls);
  }

  async #resume({ ticket = "" }: Note): Promise<ResumedTurn> {
    const resumed = await this.#host.resume(ticket, this.#listeners);
    if (resumed) return resumed;
    throw new Error(
      "The calls that wait in this thread belong to another task. Open the task with the conversation, id and principal that it had when they were made.",
    );
  }
}

/** Takes away the stand-ins of the calls that are no longer deferred, so that LangChain starts them. */
function moveOn({ message, standIns }: Exchange, note: Note): Move {
  const spent = standIns.filter(({ tool_call_id: id }) => !note.deferred.includes(id));
  return {
    messages: [withNote(message, note), ...spent.map(({ id = "" }) => new RemoveMessage({ id }))],
    next: "tools",
  };
}
