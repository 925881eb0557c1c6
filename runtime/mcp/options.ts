import {
  INVALID_PARAMS,
  ProtocolError,
  type ServerContext,
  TRACEPARENT_META_KEY,
  TRACESTATE_META_KEY,
} from "@modelcontextprotocol/server";
import type { Awaitable, Choices, Principal, TaskOptions, Tools } from "../gateway/api/index.js";
import { checkOptionNames } from "../gateway/api/options.js";
import type { Caller, ListedTool } from "../gateway/host.js";

const TASK_META_KEY = "toolc/task";
const OPTIONS = [
  "principal",
  "context",
  "conversation",
  "tools",
  "search",
  "choices",
  "approver",
  "ignoreArguments",
  "duplicateWindowMs",
  "name",
  "version",
  "instructions",
];

type FromRequest<Value, Who> = (request: ServerContext, principal: Who) => Awaitable<Value>;

export type McpServerOptions<
  Context = unknown,
  Who extends Principal = Principal,
  T extends Tools = Tools,
> = {
  /** Who is calling. If it returns undefined or throws, nothing runs. */
  principal: (request: ServerContext) => Awaitable<Who | undefined>;
  /** Left out, or returning undefined: all of a principal's calls are one conversation. */
  conversation?: FromRequest<string | undefined, Who>;
  /** A subset of the tools: those named, or those with any of the tags. The others are neither listed nor callable. */
  tools?: TaskOptions<T>["tools"];
  /** For large sets: lists a tool that finds the tools, and two that call them, in place of the tools themselves. */
  search?: boolean;
  /** The values of the fields with `x-choices`: fixed, or for each caller. */
  choices?: Choices | FromRequest<Choices, Who>;
  /**
   * With `"caller"`, the client's own user is asked to approve its calls: right where the server belongs to one
   * person. Left out, a call waits for `gateway.approve`, and runs when it is sent again.
   */
  approver?: "caller";
  /** Keys that a client adds to the arguments, such as `toolCallId`. They are dropped, except where a tool declares them. */
  ignoreArguments?: readonly string[];
  /** For how long an identical write may be a client's retry. Default: the gateway's `limits.duplicateWindowMs`. */
  duplicateWindowMs?: number;
  /** What clients are told about the server. */
  name?: string;
  version?: string;
  instructions?: string;
} & (undefined extends Context
  ? { context?: FromRequest<Context, Who> }
  : { context: FromRequest<Context, Who> });

export function checkOptions(options: McpServerOptions): void {
  checkOptionNames("mcpServer", options, OPTIONS);
  if (typeof options.principal !== "function") {
    throw new TypeError("mcpServer needs `principal`: a function from the request to { id }.");
  }
  for (const name of ["context", "conversation"] as const) {
    if (options[name] !== undefined && typeof options[name] !== "function")
      throw new TypeError(`mcpServer's \`${name}\` must be a function of the request.`);
  }
  const { tools = [], ignoreArguments = [], duplicateWindowMs = 1 } = options;
  if (!Array.isArray(tools) && !Array.isArray((tools as { tags?: unknown } | null)?.tags))
    throw new TypeError("mcpServer's `tools` must be a list of names, or { tags: [...] }.");
  if (options.search !== undefined && typeof options.search !== "boolean")
    throw new TypeError("mcpServer's `search` must be true or false.");
  if (options.approver !== undefined && options.approver !== "caller")
    throw new TypeError(
      'mcpServer\'s `approver` must be "caller", or be left out to wait for `gateway.approve`.',
    );
  if (!Array.isArray(ignoreArguments) || !ignoreArguments.every(isId))
    throw new TypeError('mcpServer\'s `ignoreArguments` must be a list of keys, such as ["toolCallId"].');
  if (typeof duplicateWindowMs !== "number" || !(duplicateWindowMs >= 1))
    throw new TypeError("mcpServer's `duplicateWindowMs` must be a number, at least 1.");
}

/** Undefined if the request has no principal. Throws whatever the application's functions do. */
export async function identify(
  options: McpServerOptions,
  request: ServerContext,
): Promise<Pick<Caller, "principal" | "context" | "conversation" | "choices"> | undefined> {
  const principal = await options.principal(request);
  if (!principal) return undefined;
  if (!isId(principal.id))
    throw new TypeError("`principal` must return { id }, with a string that is not empty.");
  const conversation = options.conversation && (await options.conversation(request, principal));
  if (conversation !== undefined && !isId(conversation))
    throw new TypeError("`conversation` must return undefined, or a string that is not empty.");
  const context = options.context && (await options.context(request, principal));
  const choices =
    typeof options.choices === "function" ? await options.choices(request, principal) : options.choices;
  return { principal, context, conversation, choices };
}

export function namedTask({ mcpReq }: ServerContext): string | undefined {
  const task = mcpReq._meta?.[TASK_META_KEY];
  if (task === undefined || (isId(task) && task.length <= 256)) return task;
  throw new ProtocolError(
    INVALID_PARAMS,
    `_meta["${TASK_META_KEY}"] must be a string of 1 to 256 characters.`,
  );
}

export function traceOf({ mcpReq }: ServerContext): Pick<Caller, "traceparent" | "tracestate"> {
  const [traceparent, tracestate] = [
    mcpReq._meta?.[TRACEPARENT_META_KEY],
    mcpReq._meta?.[TRACESTATE_META_KEY],
  ];
  return isId(traceparent) ? { traceparent, tracestate: isId(tracestate) ? tracestate : undefined } : {};
}

/** The arguments without the keys that are to be ignored. */
export function withoutIgnored(
  { ignoreArguments }: McpServerOptions,
  schema: ListedTool["schema"] | undefined,
  sent: unknown,
): unknown {
  if (!ignoreArguments || typeof sent !== "object" || sent === null) return sent;
  const declared = Object(schema?.properties);
  const isKept = (key: string): boolean => !ignoreArguments.includes(key) || Object.hasOwn(declared, key);
  return Object.fromEntries(Object.entries(sent).filter(([key]) => isKept(key)));
}

function isId(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}
