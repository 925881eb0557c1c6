import { updated } from "../core/json.js";
import type { Stop } from "../core/outcome.js";
import type { Tools } from "../core/tool.js";
import { choiceFor, REQUESTS } from "../providers/request.js";
import type { ProviderRequest } from "../providers/request-types.js";
import type { ModelProvider } from "../providers/types.js";
import type { CallResult, HandleOptions, ModelTask, TaskOptions, ToolCall, Turn } from "./api/index.js";
import { checkOptionNames } from "./api/options.js";
import { spend, stopFor, stopped } from "./state/budget.js";
import { openSession } from "./state/open.js";
import type { Services } from "./state/services.js";
import { toolChoiceOf, updateTask } from "./state/session.js";
import { offersToSend } from "./tools/sent-offers.js";
import { type OpenTask, TaskHandle, toOpenTask } from "./turn/open-task.js";
import { handleResponse } from "./turn/response.js";

export async function openTask(services: Services, options: TaskOptions): Promise<GatewayTask> {
  const session = await openSession(services, options);
  const offers = await offersToSend(session.offers, services.catalogue, options);
  const open = toOpenTask(offers === session.offers ? session : updated(session, { offers }));
  return new GatewayTask(open, options.extraTools ?? []);
}

/** What `gateway.task` returns. Its members are documented in `api/task.ts`. */
export class GatewayTask extends TaskHandle implements ModelTask<Tools, ModelProvider, unknown> {
  readonly #open: OpenTask;
  readonly #extraTools: readonly unknown[];

  constructor(open: OpenTask, extraTools: readonly unknown[]) {
    super(open);
    this.#open = open;
    this.#extraTools = extraTools;
  }

  get stop(): Stop | undefined {
    const { task, signal } = this.#open.session;
    return structuredClone(task.stop ?? (signal?.aborted ? stopFor(task, "ABORTED") : undefined));
  }

  get request(): ProviderRequest<ModelProvider, unknown> {
    const { session } = this.#open;
    return REQUESTS[this.#provider("request")](
      session.offers.listed,
      choiceFor(session.eventBase.model, toolChoiceOf(session)),
      this.#extraTools,
    );
  }

  call(call: ToolCall, options?: Pick<HandleOptions, "onProgress">): Promise<CallResult> {
    if (options) checkOptionNames("task.call", options, ["onProgress"]);
    const { singleCalls, session } = this.#open;
    return singleCalls.call(call, { signal: session.signal, onProgress: options?.onProgress });
  }

  async handle(response: unknown, options: HandleOptions = {}): Promise<Turn> {
    checkOptionNames("task.handle", options, ["onText", "onCall", "onProgress"]);
    return handleResponse(
      this.#open.dispatcher,
      this.#provider("handle"),
      response,
      options,
      this.#extraTools,
    );
  }

  spend(reason: string): Promise<boolean> {
    const { session } = this.#open;
    return session.services.during(async () => {
      await updateTask(session, (task) =>
        task.stop ? task : (spend(task, session.budget) ?? stopped(task, "BUDGET_EXHAUSTED")),
      );
      const granted = !session.task.stop;
      session.services.listeners.emit({ type: "spend", ...session.eventBase, reason, granted });
      return granted;
    });
  }

  #provider(member: string): ModelProvider {
    const { provider } = this.#open.session;
    if (provider !== undefined && provider !== "mcp") return provider;
    throw new TypeError(`task.${member} needs a task that was opened with a model's \`provider\`.`);
  }
}
