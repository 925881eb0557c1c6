import { randomUUID } from "node:crypto";
import {
  type CallToolResult,
  INTERNAL_ERROR,
  INVALID_PARAMS,
  type InputRequiredResult,
  McpServer,
  type Tool as McpTool,
  ProtocolError,
  type ServerContext,
  type StandardSchemaV1,
} from "@modelcontextprotocol/server";
import type { Gateway, Principal, Tools } from "../gateway/api/index.js";
import { type GatewayHost, hostGateway } from "../gateway/host.js";
import { askFor, canElicit, takeAnswer } from "./elicitation.js";
import { checkOptions, identify, type McpServerOptions, namedTask } from "./options.js";
import { errorResult, toolResult } from "./result.js";

type CallParams = { name: string; arguments?: unknown };

/** The SDK checks the request's shape in any case. Given no schema, it does so twice and passes on its own copy. */
const AS_SENT: StandardSchemaV1<CallParams> = {
  "~standard": { version: 1, vendor: "toolc", validate: (params) => ({ value: params as CallParams }) },
};

/**
 * The official SDK's server, with the gateway's tools. It holds no state, so make as many as the SDK asks for.
 *
 * @example
 * serveStdio(() => mcpServer(gateway, { principal: () => ({ id: "me" }) }));
 */
export function mcpServer<T extends Tools, Context, Who extends Principal>(
  gateway: Gateway<T, Context, Who>,
  given: McpServerOptions<NoInfer<Context>, NoInfer<Who>>,
): McpServer {
  const host = hostGateway(gateway);
  const options = given as McpServerOptions;
  checkOptions(options);
  const { name = "toolc", version = "1", instructions } = options;
  const mcp = new McpServer({ name, version }, { instructions });

  // Below `registerTool`, which would validate the arguments itself and cannot leave a callable name unlisted.
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", async () => ({ tools: await listTools(host) }));
  server.setRequestHandler("tools/call", { params: AS_SENT }, async (params, request) => {
    try {
      return await callTool(host, options, params, request, canElicit(mcp, request));
    } catch (error) {
      if (error instanceof ProtocolError) throw error;
      // The SDK would send an exception's text to the client.
      return errorResult(host.refuseAfter(error));
    }
  });
  return mcp;
}

async function listTools(host: GatewayHost): Promise<McpTool[]> {
  const listed = await host.listTools().catch(() => {
    throw new ProtocolError(INTERNAL_ERROR, "The tools could not be loaded. Were they compiled for mcp?");
  });
  const entries = listed.map(({ name, description, schema, outputSchema, annotations }) => ({
    name,
    description,
    inputSchema: schema,
    outputSchema,
    annotations,
  }));
  return JSON.parse(JSON.stringify(entries));
}

async function callTool(
  gateway: GatewayHost,
  options: McpServerOptions,
  { name, arguments: sent }: CallParams,
  request: ServerContext,
  canAsk: boolean,
): Promise<CallToolResult | InputRequiredResult> {
  const task = namedTask(request);
  const who = await identify(options, request);
  if (!who) return errorResult(gateway.refuseAnonymous());
  const { duplicateWindowMs } = options;
  const host = await gateway.open({ ...who, task, signal: request.mcpReq.signal, duplicateWindowMs, canAsk });

  // A request's id says nothing: each client counts from the start, and a retry has a new one.
  const resumed =
    request.mcpReq.requestState() !== undefined && (await takeAnswer(host, request, name, sent));
  const call = { id: resumed || randomUUID(), name, arguments: sent };
  const answer = await host.call(call);
  if (!host.findTool(name)) throw new ProtocolError(INVALID_PARAMS, `Unknown tool. ${answer.result}`);
  return answer.approval ? askFor(host, call, answer.approval) : toolResult(host, name, answer);
}
