import { isObject } from "../core/json.js";
import type { Stop } from "../core/outcome.js";
import type { Tools } from "../core/tool.js";
import { PROVIDERS } from "../core/wire.js";
import { SWITCHES_KEY } from "../ledger/switches.js";
import { assemble, isStream } from "../providers/assemble.js";
import { protocolFor } from "../providers/protocols.js";
import type { ModelProvider, ProviderRequest, ProviderStream } from "../providers/types.js";
import { nearest } from "../values/nearest.js";
import { spend, stopFor, stopped } from "./budget.js";
import { handleResponse } from "./handle.js";
import { homeFor } from "./pins.js";
import { Runner } from "./runner.js";
import type { Services } from "./services.js";
import { type Session, toolChoiceOf, updateTask } from "./session.js";
import type { CallResult, HandleOptions, ModelTask, TaskBase, TaskOptions, ToolCall, Turn } from "./types.js";

export async function openTask(services: Services, options: TaskOptions): Promise<OpenTask> {
  checkOptions(services, options);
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

function checkOptions({ catalogue }: Services, options: TaskOptions): void {
  const { conversation, id, principal, provider, tools, policy = "auto" } = options;
  for (const [name, value] of [
    ["conversation", conversation],
    ["id", id],
    ["principal.id", principal?.id],
  ]) {
    if (typeof value !== "string" || value === "")
      throw new TypeError(`A task's ${name} must be a string that is not empty.`);
  }
  if (provider !== undefined && !PROVIDERS.includes(provider)) {
    throw new TypeError(`There is no provider "${provider}". There are: ${PROVIDERS.join(", ")}.`);
  }
  if (policy !== "auto" && policy !== "none" && !Array.isArray(policy?.require)) {
    throw new TypeError('A task\'s policy must be "auto", "none" or { require: [names] }.');
  }
  const { known = [] } = options;
  if (!Array.isArray(known) && !(isObject(known) && Object.values(known).every(Array.isArray))) {
    throw new TypeError("A task's `known` must be a list of values, or an object of such lists by source.");
  }
  const required = typeof policy === "object" ? policy.require : [];
  for (const name of [...(tools ?? []), ...required]) {
    if (catalogue.tools.has(name)) continue;
    const meant = nearest(name, catalogue.tools.keys());
    throw new TypeError(`There is no tool "${name}".${meant ? ` Did you mean "${meant}"?` : ""}`);
  }
  const left = required.find((name) => tools && !tools.includes(name));
  if (left) throw new TypeError(`The policy requires ${left}, which is not among the task's tools.`);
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
      const { id, name } = call;
      if (typeof id !== "string" || id === "" || typeof name !== "string") {
        throw new TypeError("task.call needs a `name`, and an `id` that is unique in the task.");
      }
      this.#runner.call({ id, name, arguments: call.arguments }, resolve);
    });
  }

  async handle(response: unknown, options: HandleOptions = {}): Promise<Turn> {
    const provider = this.#provider("handle");
    const protocol = protocolFor(provider);
    const { onText } = options;
    const streamed = isStream(response);
    const reading = protocol.read(
      streamed ? await assemble(provider, response as ProviderStream<ModelProvider>, { onText }) : response,
    );
    const text = onText && !streamed ? reading.text() : "";
    if (text) onText?.(text);
    return this.#session.services.during(() =>
      handleResponse(this.#session, this.#runner, protocol, reading, options),
    );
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
