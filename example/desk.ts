import type { Gateway, Task, Turn } from "toolc/runtime";
import { encodeCall, type Script, scriptedResponse } from "toolc/testing";
import type { Context } from "../executors/context.js";
import type { Tools } from "../generated/index.js";
import type { Shop } from "./shop/shop.js";
import type { Transcript } from "./transcript.js";

const PROVIDER = "openai";
const CUSTOMER = { id: "cus_7" };

/** A tool and the input that the model means. The input is not typed, since the model may get it wrong. */
type Call = [tool: keyof Tools, input: Record<string, string | number>];

export interface Scene {
  title: string;
  play(desk: Desk): Promise<void>;
}

/** One customer's conversation. It does what an application's loop does, with a script in place of the model. */
export class Desk {
  readonly shop: Shop;
  readonly transcript: Transcript;
  readonly #gateway: Gateway<Tools, Context>;
  #task: Task<Tools, typeof PROVIDER> | undefined;
  #waiting: Turn<Tools, typeof PROVIDER> | undefined;
  #messages = 0;

  constructor(gateway: Gateway<Tools, Context>, shop: Shop, transcript: Transcript) {
    this.#gateway = gateway;
    this.shop = shop;
    this.transcript = transcript;
  }

  /** Each message of the customer's is one task. */
  async customerSays(text: string): Promise<void> {
    this.transcript.line("customer", text);
    this.#task = await this.#gateway.task({
      provider: PROVIDER,
      conversation: "chat_1",
      id: `message_${++this.#messages}`,
      principal: CUSTOMER,
      context: { shop: this.shop },
    });
  }

  async modelCalls(...calls: Call[]): Promise<void> {
    for (const [tool, input] of calls)
      this.transcript.line("model calls", `${tool} ${JSON.stringify(input)}`);
    await this.#play({
      calls: calls.map(([tool, input]) => encodeCall(this.#openTask(), tool, input as never)),
    });
  }

  async modelSays(text: string): Promise<void> {
    this.transcript.line("model says", text);
    await this.#play({ text });
  }

  /** Approves what the last turn waits for, and hands the same response to the gateway again. */
  async staffApproves(by: string): Promise<void> {
    const approval = this.#waiting?.calls.find((call) => call.approval)?.approval;
    if (!this.#waiting || !approval) throw new Error("No call is waiting for approval.");
    this.transcript.line("staff", `${by} approves ${approval.tool}.`);
    await this.#gateway.approve(approval.id, { by });
    this.#show(await this.#openTask().handle(this.#waiting.response));
  }

  async #play(script: Script): Promise<void> {
    this.#show(await this.#openTask().handle(scriptedResponse(PROVIDER, script)));
  }

  #show(turn: Turn<Tools, typeof PROVIDER>): void {
    if (turn.stop) throw new Error(`The task stopped: ${turn.stop.message}`);
    this.#waiting = turn.next === "approval" ? turn : undefined;
    if (this.#waiting)
      this.transcript.line("gateway", "The call passed every check, and waits for a person's approval.");
    else for (const call of turn.calls) this.transcript.result(call.result);
  }

  #openTask(): Task<Tools, typeof PROVIDER> {
    if (!this.#task) throw new Error("The customer speaks first.");
    return this.#task;
  }
}
