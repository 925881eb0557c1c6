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
import type { Authorization, Gateway, GatewayOptions, TaskOptions, ToolName } from "./api/index.js";
import { checkOptionNames } from "./api/options.js";
import { outputLimit } from "./executor/output.js";
import { announceDoubled } from "./observe/settlements.js";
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
  const { ledger } = services;
  const decide = async (
    id: string,
    decision: "approved" | "denied",
    given: { by: string },
  ): Promise<void> => {
    checkOptionNames("A decision", given, ["by"]);
    await services.during(() => decideApproval(ledger, id, decision, given));
  };
  const gateway = {
    task: (taskOptions: TaskOptions) => services.during(() => openTask(services, taskOptions)),
    approve: (id: string, given: { by: string }) => decide(id, "approved", given),
    deny: (id: string, given: { by: string }) => decide(id, "denied", given),
    settle: (id: string, settlement: Settlement) =>
      services.during(async () => {
        checkOptionNames("gateway.settle", settlement, ["state", "output", "outputVersion", "by"]);
        const { call, twin } = await settleCall(
          ledger,
          id,
          await withCheckedOutput(services, id, settlement),
        );
        if (twin) announceDoubled(services, call, twin);
      }),
    close: () => services.close(),
  };
  SERVICES.set(gateway, services);
  return gateway as unknown as Gateway<T, Context, Who>;
}

async function withCheckedOutput(
  services: Services,
  id: string,
  settlement: Settlement,
): Promise<Settlement> {
  if (settlement.state !== "succeeded" || settlement.output === undefined) return settlement;
  const call = await showCall(services.ledger, id);
  const tool = await services.catalogue.load(call.tool);
  const checked = writeOutput(tool?.newest.output, settlement.output, outputLimit(tool, services.limits));
  if ("failure" in checked) {
    const { code, faults } = checked.failure;
    throw new LedgerRefusal(
      `This output breaks the contract of ${call.tool}: ${[code, ...faults].join("; ")}.`,
    );
  }
  return { ...settlement, output: checked.output, outputVersion: tool?.newest.contract.version };
}
