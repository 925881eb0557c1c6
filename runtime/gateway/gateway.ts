import { writeOutput } from "../arguments/output.js";
import type { Principal } from "../core/executor.js";
import type { Tools } from "../core/tool.js";
import {
  decideApproval,
  LedgerRefusal,
  type Settlement,
  settleCall,
  showCall,
} from "../ledger/operations.js";
import { Services } from "./services.js";
import { openTask } from "./task.js";
import type { Authorization, Gateway, GatewayOptions, TaskOptions, ToolName } from "./types.js";

const SERVICES = new WeakMap<object, Services>();

/** Stands between a model and the executors: no call runs unchecked, and no write twice. */
export function createGateway<
  T extends Tools,
  Context = unknown,
  Who extends Principal = Principal,
  Names extends string = ToolName<T>,
  const Given extends Authorization = Authorization,
>(options: GatewayOptions<T, Context, Who, Names, Given>): Gateway<T, Context, Who> {
  // The types tie inputs to tools for the application. Inside, the validators do.
  const services = new Services(options as unknown as GatewayOptions);
  const { ledger } = services;
  const decide = async (id: string, decision: "approved" | "denied", by: string): Promise<void> => {
    await services.during(() => decideApproval(ledger, id, decision, by));
  };
  const gateway = {
    task: (taskOptions: TaskOptions) => services.during(() => openTask(services, taskOptions)),
    approve: (id: string, { by }: { by: string }) => decide(id, "approved", by),
    deny: (id: string, { by }: { by: string }) => decide(id, "denied", by),
    settle: (id: string, settlement: Settlement) =>
      services.during(async () => settleCall(ledger, id, await withCheckedOutput(services, id, settlement))),
    close: () => services.close(),
  };
  SERVICES.set(gateway, services);
  return gateway as unknown as Gateway<T, Context, Who>;
}

/** For toolc's own adapters. */
export function servicesOf(gateway: object): Services {
  const services = SERVICES.get(gateway);
  if (!services) throw new TypeError("This is not a gateway. Pass what createGateway answered.");
  return services;
}

async function withCheckedOutput(
  services: Services,
  id: string,
  settlement: Settlement,
): Promise<Settlement> {
  if (settlement.state !== "succeeded" || settlement.output === undefined) return settlement;
  const call = await showCall(services.ledger, id);
  const tool = await services.catalogue.load(call.tool);
  const checked = writeOutput(tool?.newest.output, settlement.output, services.limits.resultBytes);
  if ("failure" in checked) {
    const { code, faults } = checked.failure;
    throw new LedgerRefusal(
      `This output breaks the contract of ${call.tool}: ${[code, ...faults].join("; ")}.`,
    );
  }
  return { ...settlement, output: checked.output, outputVersion: tool?.newest.contract.version };
}
