import { isObject } from "../../../runtime/core/json.js";
import type { Gateway, ModelTask, TaskOptions } from "../../../runtime/gateway/api/index.js";
import { checkOptionNames } from "../../../runtime/gateway/api/options.js";
import type { Settlement, Signature } from "../../../runtime/ledger/operations.js";
import type { Service } from "./service.js";

// The operations of schemas/tasks.openapi.yaml. Each request opens its task anew, so the ledger holds all
// the state, and a request that is sent twice is a redelivery. The gateway checks what it is given.

type Body = Record<string, unknown>;
export type Operation = (service: Service, body: Body) => Promise<object>;

export const OPERATIONS: Record<string, Operation> = {
  "tasks/open": onTask([], async () => ({})),
  "tasks/handle": onTask(["response", "events"], async (task, { response, events }) => {
    const isOneOfThem =
      events === undefined ? isObject(response) : response === undefined && Array.isArray(events);
    if (!isOneOfThem) throw new TypeError("Give either `response`, an object, or `events`, a list.");
    return { turn: await task.handle((events ?? response) as never) };
  }),
  "tasks/call": onTask(["call"], async (task, { call }) => {
    checkOptionNames("`call`", call, ["id", "name", "arguments"]);
    return { call: await task.call(call as never) };
  }),
  "approvals/list": async ({ gateway }, filter) => ({ approvals: await gateway.approvals(filter) }),
  "approvals/approve": onCall((gateway, id, signature: Signature) => gateway.approve(id, signature)),
  "approvals/deny": onCall((gateway, id, signature: Signature) => gateway.deny(id, signature)),
  "writes/settle": onCall((gateway, id, settlement: Settlement) => gateway.settle(id, settlement)),
};

/** Each answer also has the task's state afterwards. */
function onTask(keys: string[], work: (task: ModelTask, body: Body) => Promise<object>): Operation {
  return async (service, body) => {
    checkOptionNames("This request", body, ["task", ...keys]);
    const options = body.task as TaskOptions;
    if (!isObject(body.task))
      throw new TypeError("This request needs `task`: { conversation, id, principal }.");
    if (options.provider === "mcp") throw new TypeError("A task's `provider` must be a model's API.");
    const task = (await service.openTask(options)) as ModelTask;
    const done = await work(task, body);
    return { ...done, request: options.provider && task.request, stop: task.stop };
  };
}

function onCall<Rest>(work: (gateway: Gateway, id: string, rest: Rest) => Promise<void>): Operation {
  return async ({ gateway }, { id, ...rest }) => {
    if (typeof id !== "string") throw new TypeError("This request needs the `id` of a call.");
    await work(gateway, id, rest as Rest);
    return {};
  };
}
