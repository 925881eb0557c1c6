import type { McpServer, ServerContext } from "@modelcontextprotocol/server";
import manifest from "../../../package.json" with { type: "json" };
import { isObject, type JsonObject } from "../../../runtime/core/json.js";
import type {
  Gateway,
  GatewayOptions,
  Principal,
  TaskBase,
  TaskOptions,
} from "../../../runtime/gateway/api/index.js";
import { createGateway } from "../../../runtime/gateway/gateway.js";
import { servicesOf } from "../../../runtime/gateway/state/services.js";
import { mcpServer } from "../../../runtime/mcp/server.js";
import type { PlainTool } from "../../compile/live-tool.js";
import type { Snapshot } from "../../compile/snapshot.js";
import type { Tags } from "../../config/serve-format.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { lackingIn, withValues } from "./context.js";
import type { Grant } from "./grant.js";
import { openLedger } from "./ledger.js";
import { describeFault, logFault } from "./log.js";
import { checkRunnable, toolsOf } from "./tools.js";
import { type Hooks, loadExecutors, loadHooks } from "./user-code.js";

const NO_MCP_REQUEST = {} as ServerContext;

interface ServiceOptions {
  ledger?: string | undefined;
  search?: boolean | undefined;
  context: JsonObject;
  approver: "caller" | "operator";
  prune: GatewayOptions["prune"];
}

export async function openService(snapshot: Snapshot, options: ServiceOptions): Promise<Service> {
  const hooks = await loadHooks();
  const executors = hooks.executors ?? (await loadExecutors(snapshot.config.executors));
  checkRunnable(snapshot, executors);
  const tools = await toolsOf(snapshot);
  const place = options.ledger ?? process.env.TOOLC_LEDGER;
  const ledger = await openLedger(place);
  const { authorize = () => "allow", onEvent, onError, describeError } = hooks;
  try {
    const gateway = createGateway({
      tools,
      executors,
      ledger,
      authorize,
      describeError,
      onEvent,
      prune: options.prune,
      onError(error, origin) {
        logFault(describeFault(error, origin), origin, place);
        return onError?.(error, origin);
      },
    });
    // A timeout is no exception, so `onError` never hears of the write that it leaves unknown.
    servicesOf(gateway).listeners.reportTimeout = (origin) => logFault("It timed out.", origin, place);
    return new Service(gateway, snapshot.tools, hooks, options);
  } catch (error) {
    await ledger.close();
    // Such as a backend's missing variable.
    throw error instanceof TypeError ? new UsageError(error.message) : error;
  }
}

/** One gateway, and an MCP server over it for each caller. */
export class Service {
  /** Those that some tool has. */
  readonly tags: ReadonlySet<string>;

  constructor(
    readonly gateway: Gateway,
    readonly tools: readonly PlainTool[],
    private readonly hooks: Hooks,
    private readonly options: ServiceOptions,
  ) {
    this.tags = new Set(tools.flatMap(({ entry }) => entry.tags ?? []));
  }

  /** A server of the tools with these tags. `grantOf` says who each request is from. */
  serverFor(tags: Tags, grantOf: (request: ServerContext) => Grant): McpServer {
    const { choices } = this.hooks;
    return mcpServer(this.gateway, {
      version: manifest.version,
      tools: tags === "all" ? undefined : { tags: tags.filter((tag) => this.tags.has(tag)) },
      search: this.options.search,
      approver: this.options.approver === "caller" ? "caller" : undefined,
      choices,
      principal: (request) => grantOf(request).principal,
      context: (request, principal) => this.#contextFor(request, principal, grantOf(request)),
    });
  }

  /** A task of the tasks API. Its caller's `context` stands where a token's would. */
  async openTask({ context = {}, ...options }: TaskOptions): Promise<TaskBase> {
    const { principal } = options;
    if (!isObject(context)) throw new TypeError("A task's `context` must be an object.");
    if (!isObject(principal)) throw new TypeError("A task's `principal` must be an object with an `id`.");
    const fromHooks = async (): Promise<Pick<TaskOptions, "context" | "choices">> => {
      const { choices } = this.hooks;
      return {
        context: await this.#contextFor(NO_MCP_REQUEST, principal, { context: context as JsonObject }),
        choices:
          options.choices ??
          (typeof choices === "function" ? await choices(NO_MCP_REQUEST, principal) : choices),
      };
    };
    const hooked = await fromHooks().catch((cause) => {
      // Its text may hold a secret, and it is no mistake of the caller's.
      throw new Error("A function of serve.ts threw.", { cause });
    });
    return this.gateway.task({ ...options, ...hooked });
  }

  /**
   * Throws if a tool of this grant could never be called. `giving` says how to give a path of the context, and
   * `claimed` are the paths that each request brings.
   */
  check(
    grant: Grant,
    giving = (path: string): string => `Add --context ${path}=<value>`,
    claimed: readonly string[] = [],
  ): void {
    const { tags } = grant;
    const tools = this.tools.filter(
      ({ entry }) => tags === "all" || entry.tags?.some((tag) => tags.includes(tag)),
    );
    const lacking = lackingIn(this.#contextOf(grant), tools).find(
      ({ path }) => !claimed.some((start) => `${path}.`.startsWith(`${start}.`)),
    );
    if (lacking && !this.hooks.context) {
      const { tool, path } = lacking;
      throw new UsageError(
        `${tool} takes a field from context.${path}, which has no value. ${giving(path)}, or export \`context\` from serve.ts.`,
      );
    }
    const choosing = tools.find(({ entry }) => entry.choices?.length)?.entry;
    if (choosing && !this.hooks.choices) {
      const name = JSON.stringify(`${choosing.name}.${choosing.choices?.[0]}`);
      throw new UsageError(
        `${choosing.name} has a field with \`x-choices\`. Give its values in serve.ts: export const choices = { ${name}: [...] };`,
      );
    }
    try {
      this.serverFor(tags, () => grant);
    } catch (error) {
      throw error instanceof TypeError ? new UsageError(error.message) : error;
    }
  }

  /** Waits for the calls under way, and closes the backends and the ledger. */
  close(): Promise<void> {
    return this.gateway.close();
  }

  async #contextFor(
    request: ServerContext,
    principal: Principal,
    grant: Pick<Grant, "context">,
  ): Promise<unknown> {
    const given = this.#contextOf(grant);
    if (!this.hooks.context) return given;
    const own = await this.hooks.context(request, principal);
    // Left as it is where it can be: it may be an instance of a class.
    return Object.keys(given).length === 0 ? own : { ...given, ...(own as object) };
  }

  #contextOf({ context = {} }: Pick<Grant, "context">): JsonObject {
    return withValues(this.options.context, Object.entries(context));
  }
}
