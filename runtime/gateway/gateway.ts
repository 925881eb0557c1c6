import type { Principal } from "../core/executor.js";
import type { Tools } from "../core/tool.js";
import type { Settlement, Signature } from "../ledger/operations.js";
import type { Authorization, Gateway, GatewayOptions, TaskOptions, ToolName } from "./api/index.js";
import { type ApprovalFilter, decide, listApprovals, settle } from "./operator.js";
import { SERVICES, Services } from "./state/services.js";
import { openTask } from "./task.js";

/**
 * Makes the gateway that stands between a model and your executors. It checks each call against its contract,
 * asks `authorize`, records each write in the ledger before it starts, and words the model's feedback.
 *
 * @throws TypeError if an option is missing or unknown, or a tool has no executor.
 * @example
 * const gateway = createGateway({ tools, executors, authorize: () => "allow", ledger: sqliteLedger("ledger.db") });
 * const task = await gateway.task({ provider: "openai", conversation: "c1", id: "m1", principal: { id: "u7" } });
 * const turn = await task.handle(await openai.responses.create({ model, input, ...task.request }));
 */
export function createGateway<
  T extends Tools,
  Context = unknown,
  Who extends Principal = Principal,
  Names extends string = ToolName<T>,
  const Given extends Authorization = Authorization,
>(options: GatewayOptions<T, Context, Who, Names, Given>): Gateway<T, Context, Who> {
  // The types tie inputs to tools for the application. Inside, the validators do.
  const services = new Services(options as unknown as GatewayOptions);
  const gateway = {
    task: (taskOptions: TaskOptions) => services.during(() => openTask(services, taskOptions)),
    approve: (id: string, given: Signature) => services.during(() => decide(services, id, "approved", given)),
    deny: (id: string, given: Signature) => services.during(() => decide(services, id, "denied", given)),
    approvals: (filter: ApprovalFilter = {}) => services.during(() => listApprovals(services, filter)),
    settle: (id: string, settlement: Settlement) => services.during(() => settle(services, id, settlement)),
    close: () => services.close(),
  };
  SERVICES.set(gateway, services);
  return gateway as unknown as Gateway<T, Context, Who>;
}
