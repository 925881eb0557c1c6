import type { Stop } from "../core/outcome.js";
import type { Tools } from "../core/tool.js";
import { SWITCHES_KEY } from "../ledger/switches.js";
import { assemble, isStream } from "../providers/assemble.js";
import { protocolFor } from "../providers/protocols.js";
import type { ModelProvider, ProviderRequest, ProviderStream } from "../providers/types.js";
import { spend, stopFor, stopped } from "./budget.js";
import { handleResponse } from "./handle.js";
import { checkTaskOptions, checkToolCall } from "./options.js";
import { homeFor } from "./pins.js";
import { Runner } from "./runner.js";
import type { Services } from "./services.js";
import { type Session, toolChoiceOf, updateTask } from "./session.js";
import type { CallResult, HandleOptions, ModelTask, TaskBase, TaskOptions, ToolCall, Turn } from "./types.js";

export async function openTask(services: Services, options: TaskOptions): Promise<OpenTask> {
  checkTaskOptions(services.catalogue, options);
  const {
    conversation: conversationId,
    id: taskId,
    principal,
    provider,
    context,
    signal,
    known,
    policy = "auto",
  } = options;
  const home = homeFor(principal.id, conversationId, taskId);
  const tools = options.tools && [...new Set(options.tools)].sort();
  const { conversation, task, offers } = await services.pins.open(home, { provider, tools });
  const trace = typeof options.trace === "string" ? { id: options.trace } : options.trace;
  const eventBase = {
    traceId: trace?.id,
    conversationId,
    taskId,
    provider,
    model: trace?.model,
    promptVersion: trace?.promptVersion,
  };
  const keys = [home.task, home.conversation, SWITCHES_KEY];
  const session = {
    services,
    conversationId,
    taskId,
    principal,
    context,
    provider,
    signal,
    policy,
    known,
    eventBase,
    home,
    keys,
    offers,
    conversation,
    task,
    repeatedTurns: 0,
  };
  return new OpenTask(session, options.extraTools ?? []);
}

export class OpenTask implements ModelTask<Tools, ModelProvider, unknown> {
  readonly #session: Session;
  readonly #runner: Runner;
  readonly #extraTools: readonly unknown[];

  constructor(session: Session, extraTools: readonly unknown[]) {
    this.#session = session;
    this.#runner = new Runner(session);
    this.#extraTools = extraTools;
  }

  /** For toolc's own adapters and test helpers. */
  static sessionOf(task: Pick<TaskBase, "spend">): Session {
    return (task as OpenTask).#session;
  }

  static runnerOf(task: Pick<TaskBase, "spend">): Runner {
    return (task as OpenTask).#runner;
  }

  get stop(): Stop | undefined {
    const { task, signal } = this.#session;
    return structuredClone(task.stop ?? (signal?.aborted ? stopFor(task, "ABORTED") : undefined));
  }

  get request(): ProviderRequest<ModelProvider, unknown> {
    const session = this.#session;
    return protocolFor(this.#provider("request")).request(
      session.offers.listed,
      toolChoiceOf(session),
      this.#extraTools,
    );
  }

  call(call: ToolCall): Promise<CallResult> {
    return new Promise((resolve) => {
      checkToolCall(call);
      this.#runner.call({ id: call.id, name: call.name, arguments: call.arguments }, resolve);
    });
  }

  async handle(response: unknown, options: HandleOptions = {}): Promise<Turn> {
    const provider = this.#provider("handle");
    const protocol = protocolFor(provider);
    const { services, signal } = this.#session;
    const onText =
      options.onText && ((text: string): void => services.notify("onText", () => options.onText?.(text)));
    const streamed = isStream(response);
    const reading = protocol.read(
      streamed
        ? await assemble(provider, response as ProviderStream<ModelProvider>, { onText, signal })
        : response,
    );
    const text = onText && !streamed ? reading.text() : "";
    if (text) onText?.(text);
    return services.during(() => handleResponse(this.#session, this.#runner, protocol, reading, options));
  }

  spend(reason: string): Promise<boolean> {
    const session = this.#session;
    const { services } = session;
    return services.during(async () => {
      await updateTask(session, (task) =>
        task.stop ? task : (spend(task, services.budget) ?? stopped(task, "BUDGET_EXHAUSTED")),
      );
      const granted = !session.task.stop;
      services.emit({ type: "spend", ...session.eventBase, reason, granted });
      return granted;
    });
  }

  #provider(member: string): ModelProvider {
    const { provider } = this.#session;
    if (provider !== undefined && provider !== "mcp") return provider;
    throw new TypeError(`task.${member} needs a task that was opened with a model's \`provider\`.`);
  }
}
