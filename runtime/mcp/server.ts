import { randomUUID } from "node:crypto";
import {
  type CallToolResult,
  INVALID_PARAMS,
  type InputRequiredResult,
  type McpServer,
  ProtocolError,
  type ServerContext,
  type StandardSchemaV1,
} from "@modelcontextprotocol/server";
import type { Gateway, Principal, Tools } from "../gateway/api/index.js";
import { type GatewayHost, hostGateway, type RunOptions } from "../gateway/host.js";
import { askFor, canElicit, takeAnswer } from "./elicitation.js";
import { HeaderCheckingServer } from "./headers.js";
import { choicesFor, listTools } from "./listing.js";
import {
  checkOptions,
  identify,
  type McpServerOptions,
  namedTask,
  traceOf,
  withoutIgnored,
} from "./options.js";
import { startProgress } from "./progress.js";
import { errorResult, toolResult } from "./result.js";
import { readCall } from "./search/call.js";
import { FINDER, isSearchTool } from "./search/tools.js";
import { wellFormed } from "./well-formed.js";

type CallParams = { name: string; arguments?: unknown };

/** The SDK checks the request's shape in any case. Given no schema, it does so twice and passes on its own copy. */
const AS_SENT: StandardSchemaV1<CallParams> = {
  "~standard": { version: 1, vendor: "toolc", validate: (params) => ({ value: params as CallParams }) },
};

/** Loaded on demand, since its patterns for the words of every script take long to compile. */
const loadSearch = () => import("./search/find.js");

/**
 * The official SDK's server, with the gateway's tools. It holds no state, so make as many as the SDK asks for.
 *
 * @example
 * serveStdio(() => mcpServer(gateway, { principal: () => ({ id: "me" }) }));
 */
export function mcpServer<T extends Tools, Context, Who extends Principal>(
  gateway: Gateway<T, Context, Who>,
  given: McpServerOptions<NoInfer<Context>, NoInfer<Who>, NoInfer<T>>,
): McpServer {
  const options = given as McpServerOptions;
  checkOptions(options);
  const host = hostGateway(gateway, { tools: options.tools });
  if (typeof options.choices !== "function") host.checkChoices(options.choices);
  const mcp = new HeaderCheckingServer(host, options);

  // Below `registerTool`, which would validate the arguments itself and cannot leave a callable name unlisted.
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  // The SDK refuses the null that some clients write for no arguments.
  server.use("tools/call", (request, context, next) =>
    next(
      request.params?.arguments === null
        ? { ...request, params: { ...request.params, arguments: {} } }
        : request,
      context,
    ),
  );
  server.setRequestHandler("tools/list", async (_, request) => {
    const choices = await choicesFor(host, options, request);
    const list = options.search ? (await loadSearch()).listSearchTools : listTools;
    return { tools: await list(host, choices) };
  });
  server.setRequestHandler("tools/call", { params: AS_SENT }, async (params, request) => {
    const progress = startProgress(request);
    try {
      return await callTool(mcp, host, options, params, request, progress?.report);
    } catch (error) {
      if (error instanceof ProtocolError)
        throw new ProtocolError(error.code, wellFormed(error.message), wellFormed(error.data));
      // The SDK would send an exception's text to the client.
      return errorResult(host.refuseAfter(error));
    } finally {
      if (progress) await progress.stop();
    }
  });
  return mcp;
}

async function callTool(
  mcp: McpServer,
  gateway: GatewayHost,
  options: McpServerOptions,
  params: CallParams,
  request: ServerContext,
  onProgress: RunOptions["onProgress"],
): Promise<CallToolResult | InputRequiredResult> {
  const task = namedTask(request);
  const who = await identify(options, request);
  if (!who) return errorResult(gateway.refuseAnonymous());
  const isSearch = options.search && isSearchTool(params.name);
  if (isSearch && params.name === FINDER)
    return (await loadSearch()).findTools(gateway, who.choices, params.arguments);
  const { duplicateWindowMs, approver } = options;
  const canAsk = canElicit(mcp, request);
  const host = await gateway.open({
    principal: who.principal,
    context: who.context,
    conversation: who.conversation,
    choices: who.choices,
    task,
    signal: request.mcpReq.signal,
    duplicateWindowMs,
    canAsk,
    approver,
    ...traceOf(request),
  });
  const schema = isSearch ? undefined : host.findTool(params.name)?.schema;
  const given = withoutIgnored(options, schema, params.arguments);
  const meant = isSearch ? readCall(host, params.name, given) : { name: params.name, sent: given };
  if ("refusal" in meant) return meant.refusal;
  const { name, sent } = meant;
  const tool = host.findTool(name);

  // A request's id says nothing: each client counts from the start, and a retry has a new one.
  const resumed =
    request.mcpReq.requestState() !== undefined && (await takeAnswer(host, request, name, sent));
  const call = { id: resumed || randomUUID(), name, arguments: sent };
  const answer = await host.call(call, { onProgress });
  if (!tool && isSearch) return errorResult(answer.result);
  if (!tool) throw new ProtocolError(INVALID_PARAMS, `Unknown tool. ${answer.result}`);
  const { approval } = answer;
  if (approval && canAsk && (approver === "caller" || approval.repeatOnly))
    return wellFormed(askFor(host, call, approval));
  // For the older revision, this wraps what is not an object, as the SDK does with the listed schema.
  return mcp.server.projectCallToolResult(await toolResult(host, name, answer), tool.outputSchema);
}
