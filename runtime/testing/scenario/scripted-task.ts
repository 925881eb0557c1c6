import type { Stop } from "../../core/outcome.js";
import type { CallResult } from "../../gateway/api/index.js";
import type { GatewayTask } from "../../gateway/task.js";
import { openTaskOf } from "../../gateway/turn/open-task.js";
import type { ModelProvider } from "../../providers/types.js";
import { encodeCall } from "../encode-call.js";
import type { ScriptedCall } from "../script.js";
import { scriptedResponse, scriptedStream } from "../scripted.js";
import type { PlannedCall, PlayedTurn, ScenarioTask, SendOptions } from "./types.js";

type Answered = Omit<PlayedTurn, "again">;

export interface Backstage {
  /** A number that no other response of the scenario has. */
  serial(): number;
  approve(id: string): Promise<void>;
  /** Call it before a delivery, and its result after. `sent` is undefined where a broken stream may have lost calls. */
  watch(planned: readonly PlannedCall[], sent: readonly string[] | undefined): (turn: Answered) => void;
}

/** A real task, with a script for its model. */
export class ScriptedTask implements ScenarioTask {
  readonly #task: GatewayTask;
  readonly #provider: ModelProvider | undefined;
  readonly #backstage: Backstage;

  constructor(task: GatewayTask, provider: ModelProvider | undefined, backstage: Backstage) {
    this.#task = task;
    this.#provider = provider;
    this.#backstage = backstage;
  }

  get stop(): Stop | undefined {
    return this.#task.stop;
  }

  async call(call: PlannedCall, options?: SendOptions): Promise<CallResult> {
    const [result] = (await this.send([call], options)).calls;
    if (!result) throw new Error("The stream broke off before the call began, so it has no result.");
    return result;
  }

  async send(
    planned: readonly PlannedCall[],
    { stream, approve, ...script }: SendOptions = {},
  ): Promise<PlayedTurn> {
    const id = script.id ?? `response${this.#backstage.serial()}`;
    const calls = planned.map((call, index) => ({ ...this.#encoded(call), id: call.id ?? `${id}_${index}` }));
    const provider = this.#provider;
    if (!provider && (stream || script.end || script.reason))
      throw new TypeError("Only a task with a model's `provider` has responses that stream or end early.");
    // Where responses have no ids, the same words again would be a redelivery.
    const whole = { text: calls.length === 0 ? `This is ${id}.` : "", ...script, id, calls };
    const response =
      provider &&
      (stream
        ? scriptedStream(provider, whole, stream).slice(0, stream.events)
        : scriptedResponse(provider, whole));

    const again = async (): Promise<PlayedTurn> => {
      const isWhole = stream?.events === undefined;
      const judge = this.#backstage.watch(planned, isWhole ? calls.map((call) => call.id) : undefined);
      const turn = response ? await this.#task.handle(response) : await this.#callAll(calls);
      judge(turn);
      return { next: turn.next, calls: turn.calls, messages: turn.messages, stop: turn.stop, again };
    };
    let turn = await again();
    while (approve && turn.next === "approval") {
      for (const { approval } of turn.calls) if (approval) await this.#backstage.approve(approval.id);
      turn = await again();
    }
    return turn;
  }

  /** A tool that was not offered has no form on the wire, but a model may call it all the same. */
  #encoded(call: PlannedCall): ScriptedCall {
    if (!("tool" in call)) return call;
    const isOffered = openTaskOf(this.#task).session.offers.byTool.has(call.tool);
    return isOffered
      ? encodeCall(this.#task, call.tool, call.input)
      : { name: call.tool, arguments: call.input };
  }

  /** Calls that overlap are one turn. */
  async #callAll(calls: readonly (ScriptedCall & { id: string })[]): Promise<Answered> {
    const results = await Promise.all(calls.map((call) => this.#task.call(call)));
    const { stop } = this;
    const waits = results.some(({ approval }) => approval);
    const next = waits ? "approval" : stop ? "stop" : calls.length > 0 ? "continue" : "done";
    return { next, calls: results, messages: [], stop };
  }
}
