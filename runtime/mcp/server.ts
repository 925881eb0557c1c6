import { randomUUID } from "node:crypto";
import {
  type CallToolResult,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  type InputRequiredResult,
  McpServer,
  ProtocolError,
  type ServerContext,
  type StandardSchemaV1,
} from "@modelcontextprotocol/server";
import type { Principal } from "../core/executor.js";
import type { Tools } from "../core/tool.js";
import { refusal } from "../gateway/answers.js";
import { CHECK_FAILED, LEDGER_UNAVAILABLE, NOT_AUTHORIZED } from "../gateway/failures.js";
import { servicesOf } from "../gateway/gateway.js";
import type { Offers } from "../gateway/pins.js";
import { Runner } from "../gateway/runner.js";
import type { Services } from "../gateway/services.js";
import { offerEveryVersion, openStandalone } from "../gateway/standalone.js";
import type { CallResult, Gateway } from "../gateway/types.js";
import { LedgerUnavailable } from "../ledger/transaction.js";
import { toolList } from "../values/tool-list.js";
import { askFor, canElicit, takeAnswer } from "./elicitation.js";
import { checkOptions, identify, type McpServerOptions, namedTask } from "./options.js";
import { errorResult, toolResult } from "./result.js";

const DEFAULT_WINDOW_MS = 10 * 60_000;

type CallParams = { name: string; arguments?: unknown };

/** The SDK checks the request's shape in any case. Given no schema, it does so twice and passes on its own copy. */
const AS_SENT: StandardSchemaV1<CallParams> = {
  "~standard": { version: 1, vendor: "toolc", validate: (params) => ({ value: params as CallParams }) },
};

/** Over HTTP the SDK makes a server for each request, so what is worth keeping is kept with the gateway. */
const offersByGateway = new WeakMap<Services, Promise<Offers>>();

/** The official SDK's server, with the gateway's tools. It holds no state, so make as many as the SDK asks for. */
export function mcpServer<T extends Tools, Context, Who extends Principal>(
  gateway: Gateway<T, Context, Who>,
  given: McpServerOptions<NoInfer<Context>, NoInfer<Who>>,
): McpServer {
  const services = servicesOf(gateway);
  const options = given as McpServerOptions;
  checkOptions(options);
  const { name = "toolc", version = "1", instructions } = options;
  const mcp = new McpServer({ name, version }, { instructions });

  // Below `registerTool`, which would validate the arguments itself and cannot leave a callable name unlisted.
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", async () => {
    const { listed } = await offersOf(services);
    return { tools: toolList("mcp", listed) };
  });
  server.setRequestHandler("tools/call", { params: AS_SENT }, async (params, request) => {
    try {
      return await callTool(services, options, params, request, canElicit(mcp, request));
    } catch (error) {
      if (error instanceof ProtocolError) throw error;
      // The SDK would send an exception's text to the client.
      const isOutage = error instanceof LedgerUnavailable;
      services.report(error, { stage: isOutage ? "ledger" : "request" });
      return errorResult(refusal(isOutage ? LEDGER_UNAVAILABLE : CHECK_FAILED).result);
    }
  });
  return mcp;
}

function offersOf(services: Services): Promise<Offers> {
  let offers = offersByGateway.get(services);
  if (!offers) {
    offers = offerEveryVersion(services.catalogue, "mcp").catch((error) => {
      offersByGateway.delete(services);
      services.report(error, { stage: "load" });
      throw new ProtocolError(INTERNAL_ERROR, "The tools could not be loaded. Were they compiled for mcp?");
    });
    offersByGateway.set(services, offers);
  }
  return offers;
}

async function callTool(
  services: Services,
  options: McpServerOptions,
  { name, arguments: sent }: CallParams,
  request: ServerContext,
  canAsk: boolean,
): Promise<CallToolResult | InputRequiredResult> {
  const task = namedTask(request);
  const who = await identify(options, request);
  if (!who) return errorResult(refusal(NOT_AUTHORIZED).result);
  const caller = {
    principal: who.principal,
    context: who.context,
    conversation: who.conversation,
    task,
    provider: "mcp",
    offers: await offersOf(services),
    signal: request.mcpReq.signal,
    windowMs: options.duplicateWindowMs ?? DEFAULT_WINDOW_MS,
    canAsk,
  } as const;
  const session = await services.during(() => openStandalone(services, caller));

  // A request's id says nothing: each client counts from the start, and a retry has a new one.
  const resumed =
    request.mcpReq.requestState() !== undefined && (await takeAnswer(session, request, name, sent));
  const call = { id: resumed || randomUUID(), name, arguments: sent };
  const answer = await new Promise<CallResult>((resolve) => new Runner(session).call(call, resolve));

  const offer = session.offers.byName.get(name);
  if (!offer) throw new ProtocolError(INVALID_PARAMS, `Unknown tool. ${answer.result}`);
  return answer.approval ? askFor(session, call.id, answer.approval) : toolResult(services, offer, answer);
}
