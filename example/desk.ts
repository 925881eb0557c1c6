import type { Gateway, Task, Turn } from "toolc/runtime";
import { encodeCall, type Script, scriptedResponse } from "toolc/testing";
import type { Context } from "../executors/context.js";
import type { Tools } from "../generated/index.js";
import { CURRENT_RELEASE, type Release } from "./releases.js";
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

/** One customer's conversations. It does what an application's loop does, with a script in place of the model. */
export class Desk {
  readonly shop: Shop;
  readonly transcript: Transcript;
  readonly #start: (release: Release) => Gateway<Tools, Context>;
  #gateway: Gateway<Tools, Context>;
  #task: Task<Tools, typeof PROVIDER> | undefined;
  #waiting: Turn<Tools, typeof PROVIDER> | undefined;
  #conversation = 1;
  #messages = 0;

  constructor(start: (release: Release) => Gateway<Tools, Context>, shop: Shop, transcript: Transcript) {
    this.#start = start;
    this.#gateway = start(CURRENT_RELEASE);
    this.shop = shop;
    this.transcript = transcript;
  }

  /** Each message of the customer's is one task. */
  async customerSays(text: string): Promise<void> {
    this.transcript.line("customer", text);
    this.#messages++;
    await this.#resumeTask();
  }

  startConversation(): void {
    this.#conversation++;
    this.#task = undefined;
  }

  /** Replaces the gateway, as a new process would. All that it knows of the conversation is in the ledger. */
  async deploy(release: Release): Promise<void> {
    await this.close();
    this.#gateway = this.#start(release);
    if (this.#task) await this.#resumeTask();
  }

  close(): Promise<void> {
    return this.#gateway.close();
  }

  async #resumeTask(): Promise<void> {
    this.#task = await this.#gateway.task({
      provider: PROVIDER,
      conversation: `chat_${this.#conversation}`,
      id: `message_${this.#messages}`,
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
