import { childOf, isObject, type JsonObject } from "../../../runtime/core/json.js";
import type {
  CallResult,
  Gateway,
  ModelTask,
  TaskOptions,
  ToolCall,
} from "../../../runtime/gateway/api/index.js";
import { checkOptionNames } from "../../../runtime/gateway/api/options.js";
import { TaskHandle } from "../../../runtime/gateway/turn/open-task.js";
import { LedgerRefusal, type Settlement, type Signature } from "../../../runtime/ledger/operations.js";
import type { Service } from "./service.js";

// The operations of schemas/tasks.openapi.yaml. Each request opens its task anew, so the ledger holds all
// the state, and a request that is sent twice is a redelivery. The gateway checks what it is given.

/** Of a request. A response's blocks come back in the answer, and `JSON.stringify` recurses. */
export const MAX_DEPTH = 256;

type Body = Record<string, unknown>;
export type Operation = (service: Service, body: Body) => Promise<object>;

export const OPERATIONS: Record<string, Operation> = {
  "tasks/open": onTask([], async () => ({})),
  "tasks/handle": onTask(["response", "events"], async (task, { response, events }, service) => {
    const isOneOfThem =
      events === undefined ? isObject(response) : response === undefined && Array.isArray(events);
    if (!isOneOfThem) throw new TypeError("Give either `response`, an object, or `events`, a list.");
    const turn = await task.handle((events ?? response) as never);
    return { turn: { ...turn, calls: turn.calls.map((call) => withVersion(service, call)) } };
  }),
  "tasks/call": onTask(["call", "version"], async (task, { call, version }, service) => {
    checkOptionNames("`call`", call, ["id", "name", "arguments"]);
    if (version !== undefined) checkVersion(task, (call as ToolCall).name, version);
    return { call: withVersion(service, await task.call(call as ToolCall)) };
  }),
  "approvals/list": async ({ gateway }, filter) => ({ approvals: await gateway.approvals(filter) }),
  "approvals/approve": onCall((gateway, id, signature: Signature) => gateway.approve(id, signature)),
  "approvals/deny": onCall((gateway, id, signature: Signature) => gateway.deny(id, signature)),
  "writes/settle": onCall((gateway, id, settlement: Settlement) => gateway.settle(id, settlement)),
};

/** A client is deployed apart from the server, and its arguments would be read as those of the conversation's version. */
function checkVersion(task: ModelTask, name: string, version: unknown): void {
  if (!Number.isInteger(version)) throw new TypeError("`version` must be a whole number.");
  const pinned = TaskHandle.find(task)?.session.offers.byName.get(name)?.version;
  if (pinned !== undefined && pinned !== version)
    throw new LedgerRefusal(
      `This conversation has version ${pinned} of ${name}, but the call is written for version ${version}. Use a new conversation, or a client that is generated from the server's contracts.`,
    );
}

/** For the same reason, an approval says which version's form its input has. */
function withVersion({ tools }: Service, call: CallResult): object {
  const version = call.approval && tools.find(({ entry }) => entry.name === call.tool)?.entry.versions.at(-1);
  return version ? { ...call, approval: { ...call.approval, version } } : call;
}

/** Each answer also has the task's state afterwards. */
function onTask(
  keys: string[],
  work: (task: ModelTask, body: Body, service: Service) => Promise<object>,
): Operation {
  return async (service, body) => {
    checkOptionNames("This request", body, ["task", ...keys]);
    const options = body.task as TaskOptions;
    if (!isObject(body.task))
      throw new TypeError("This request needs `task`: { conversation, id, principal }.");
    checkTask(body.task as JsonObject);
    const task = (await service.openTask(options)) as ModelTask;
    const done = await work(task, body, service);
    return { ...done, request: options.provider && task.request, stop: task.stop };
  };
}

/** What the gateway leaves to its caller's types, or is not told of. */
function checkTask({ provider, tools, policy, context }: JsonObject): void {
  if (provider === "mcp") throw new TypeError("A task's `provider` must be a model's API.");
  const names = [tools, childOf(policy, "require")].filter(Array.isArray).flat();
  if (names.some((name) => typeof name !== "string"))
    throw new TypeError("A task's `tools` and `policy.require` must list tools by name.");
  // Each dot leads into an object, so a name can nest deeper than the request does.
  const paths = isObject(context) ? Object.keys(context) : [];
  if (paths.some((path) => path.split(".", MAX_DEPTH + 1).length > MAX_DEPTH))
    throw new TypeError(`A name in a task's \`context\` may lead ${MAX_DEPTH} levels deep.`);
}

function onCall<Rest>(work: (gateway: Gateway, id: string, rest: Rest) => Promise<void>): Operation {
  return async ({ gateway }, { id, ...rest }) => {
    if (typeof id !== "string") throw new TypeError("This request needs the `id` of a call.");
    await work(gateway, id, rest as Rest);
    return {};
  };
}
