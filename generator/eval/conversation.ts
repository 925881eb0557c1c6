import { setImmediate } from "node:timers/promises";
import { getOwn, type Json } from "../../runtime/core/json.js";
import type { CallResult, ModelTask, Turn } from "../../runtime/gateway/api/index.js";
import { createGateway } from "../../runtime/gateway/gateway.js";
import { servicesOf } from "../../runtime/gateway/state/services.js";
import type { AnyExecutor, LoadedTool } from "../../runtime/gateway/tools/catalogue.js";
import { memoryLedger } from "../../runtime/ledger/memory.js";
import { type Fields, fieldsOf, without } from "../../runtime/providers/fields.js";
import { protocolFor } from "../../runtime/providers/protocols.js";
import { manualClock } from "../../runtime/testing/clock.js";
import { encodeCall } from "../../runtime/testing/encode-call.js";
import { madeUpOutput } from "../../runtime/testing/scenario/stand-in.js";
import type { Script } from "../../runtime/testing/script.js";
import { scriptedResponse } from "../../runtime/testing/scripted.js";
import { seededRandom } from "../../runtime/values/random.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error } from "../diagnostics/finding.js";
import type { Case } from "./case-format.js";
import type { Subject } from "./subject.js";

/** The model's turns in one run. A model that keeps reading has made no choice. */
const MAX_TURNS = 10;

/** A case that the gateway will not set up. */
export class UnfitCase extends Error {
  constructor(readonly finding: Finding) {
    super(finding.message);
  }
}

/** A real gateway whose executors only give the case's results. With the same answers, it sends the same bytes. */
export class Conversation {
  readonly messages: object[] = [];
  readonly #subject: Subject;
  readonly #case: Case;
  readonly #gateway;
  /** By call, and by tool for a call that gets a stored result. */
  readonly #inputs = { byCall: new Map<string, Json>(), byTool: new Map<string, Json>() };
  readonly #outputs = new Map<string, Json | undefined>();
  #task!: ModelTask;

  private constructor(subject: Subject, one: Case) {
    this.#subject = subject;
    this.#case = one;
    // A case with no results does not say where an id could have come from.
    const hasResults =
      Object.keys(one.results).length > 0 || one.earlier.some(({ calls }) => calls.length > 0);
    const tools = hasResults ? subject.tools : subject.withoutPrerequisites;
    this.#gateway = createGateway({
      tools,
      executors: Object.fromEntries(Object.keys(tools).map((name) => [name, this.#standIn(name)])),
      authorize: ({ tool, input }) => {
        this.#inputs.byTool.set(tool, input as Json);
        return "allow";
      },
      ledger: memoryLedger(manualClock(0)),
      budget: { turns: MAX_TURNS },
    });
    servicesOf(this.#gateway).isScenario = true;
  }

  /** Plays the earlier messages, and says the case's own. Throws `UnfitCase`. */
  static async open(subject: Subject, one: Case): Promise<Conversation> {
    // Gateways are known by a `WeakRef`, which lets none be collected until the event loop turns.
    await setImmediate();
    const conversation = new Conversation(subject, one);
    for (const { ask, calls, answer } of one.earlier) {
      await conversation.#say(ask);
      for (const call of calls) await conversation.#playCall(call);
      await conversation.#play({ text: answer });
    }
    await conversation.#say(one.ask);
    return conversation;
  }

  get request(): Fields {
    return fieldsOf(this.#task.request);
  }

  async handle(response: Fields): Promise<Turn & { text: string }> {
    const texts: string[] = [];
    const turn = await this.#task.handle(response as never, { onText: (text) => texts.push(text) });
    this.messages.push(...turn.messages);
    return { ...turn, text: texts.join("") };
  }

  /** What the executor would have got. Undefined for a call that was refused. */
  inputOf({ id, tool, state }: CallResult): Json | undefined {
    if (state === "rejected") return undefined;
    return this.#inputs.byCall.get(id) ?? this.#inputs.byTool.get(tool);
  }

  #standIn(name: string): AnyExecutor {
    return {
      run: (input, { callId }) => {
        this.#inputs.byCall.set(callId, input as Json);
        const given = [this.#outputs.get(callId), getOwn(this.#case.results, name)];
        const tool = servicesOf(this.#gateway).catalogue.loaded(name) as LoadedTool;
        return [...given, madeUpOutput(tool, seededRandom(1))].find((output) => output !== undefined);
      },
    };
  }

  async #say(text: string): Promise<void> {
    const { provider } = this.#subject;
    const { at, tools, choices } = this.#case;
    const ids = { conversation: "eval", id: `task${this.messages.length}`, principal: { id: "eval" } };
    try {
      this.#task = await this.#gateway.task({ ...ids, provider, tools, choices });
      // Reading it throws if the provider takes fewer tools.
      void this.request;
    } catch (thrown) {
      // The case's tools have been checked, so only its choices can be the wrong option.
      if (thrown instanceof TypeError)
        throw new UnfitCase(error("invalid-case", below(at, "choices"), thrown.message, ""));
      if (!(thrown instanceof RangeError)) throw thrown;
      const message = thrown.message.replace("Give gateway.task", "Give the case");
      throw new UnfitCase(error("invalid-case", below(at, "tools"), message, ""));
    }
    this.messages.push(protocolFor(provider).userMessage(text));
  }

  async #playCall({ tool, input = {}, output, at }: Case["earlier"][0]["calls"][0]): Promise<void> {
    // Mistral takes only ids of nine letters and digits.
    const id = `call${String(this.messages.length).padStart(5, "0")}`;
    this.#outputs.set(id, output);
    const [call] = await this.#play({ calls: [{ id, ...encodeCall(this.#task, tool, input) }] });
    if (call?.state === "succeeded") return;
    const message = `The gateway refuses this call: ${call?.error?.message}`;
    throw new UnfitCase(error("invalid-case", at, message, "Put the calls that it needs before it."));
  }

  async #play(script: Script): Promise<CallResult[]> {
    const { provider } = this.#subject;
    const id = `earlier${this.messages.length}`;
    const { messages, calls } = await this.#task.handle(scriptedResponse(provider, { ...script, id }));
    // The provider never gave these items an id, and would look them up.
    this.messages.push(
      ...messages.map((one) => (provider === "openai" ? without(fieldsOf(one), "id") : one)),
    );
    return calls;
  }
}
