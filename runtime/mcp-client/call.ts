import type { CallToolResult } from "@modelcontextprotocol/client";
import type { BoundTool } from "../core/backend.js";
import { BackendError } from "../core/backend-error.js";
import type { ExecutorContext } from "../core/executor.js";
import { getOwn, type Json, type JsonObject } from "../core/json.js";
import type { Redactor } from "../core/redactor.js";
import { attachContent, dataOf, wordsOf } from "../results/content.js";
import { isStale, meaningOf } from "./failures.js";
import type { Server } from "./server.js";

/** The contract's timeout fires first, through the signal. */
const TIMEOUT_MARGIN_MS = 1000;

/** Carries out one call. Its output is the structured content, or else the text. */
export async function callTool(
  server: Server,
  tool: BoundTool,
  values: JsonObject,
  ctx: ExecutorContext,
): Promise<Json> {
  const { redactor, who } = server;
  const result = await send(server, tool, values, ctx, true);
  const read = readResult(result, redactor);
  if (result.isError) throw new BackendError("reported", `${who} reported an error.`, { detail: read?.text });
  if (!read) {
    const detail = "The answer is nested too deeply.";
    throw new BackendError("unreadable", `${who} gave an answer that is nested too deeply.`, { detail });
  }
  const { blocks, text, structured } = read;
  attachContent(ctx, blocks);
  // Some servers write null for what is absent.
  return structured === null && text === "null" ? null : (structured ?? text);
}

/** Its parts without credentials. Undefined if it is too deep to be copied. */
function readResult(
  { content, structuredContent, isError }: CallToolResult,
  redactor: Redactor,
): { blocks: JsonObject[]; text: string; structured: Json | undefined } | undefined {
  try {
    const blocks = (content as JsonObject[]).map((block) => withoutCredentials(block, redactor));
    const text = wordsOf(blocks).join("\n");
    const structured = redactor.value(structuredContent as Json | undefined);
    return { blocks, structured, text: isError ? text || JSON.stringify(structured) : text };
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

async function send(
  server: Server,
  tool: BoundTool,
  values: JsonObject,
  ctx: ExecutorContext,
  mayReconnect: boolean,
): Promise<CallToolResult> {
  const { redactor, who } = server;
  const { signal } = ctx;
  const { tool: name = "", fields = {} } = tool.backend;
  const sent = Object.entries(values).map(([field, value]) => [getOwn(fields, field)?.name ?? field, value]);
  const result = await server.use(signal, async (connection) => {
    try {
      const result = await connection.call(name, Object.fromEntries(sent), {
        signal,
        timeout: tool.timeoutMs + TIMEOUT_MARGIN_MS,
        onprogress: ({ progress, total, message }) =>
          ctx.progress({ progress, total, message: message && redactor.text(message) }),
      });
      server.answered();
      return result;
    } catch (error) {
      if (signal.aborted) throw signal.reason;
      if (isStale(error, connection.hasSession)) {
        server.replace(connection);
        if (mayReconnect) return undefined;
      }
      const { outcome, detail, ...options } = meaningOf(error);
      if (outcome === "refused" || outcome === "reported") server.answered();
      const why = outcome === "lost" || outcome === "unavailable" ? connection.explain(error, redactor) : "";
      throw new BackendError(outcome, `${who} gave no result${why ? `: ${why}` : "."}`, {
        ...options,
        detail: detail && redactor.text(detail),
      });
    }
  });
  // The server has said that it did not run the call, so this is its first attempt.
  return result ?? send(server, tool, values, ctx, false);
}

/** A file cannot be mended, so one that holds a credential is left out. */
function withoutCredentials(block: JsonObject, redactor: Redactor): JsonObject {
  const data = dataOf(block);
  if (data !== undefined && redactor.finds(data))
    return { type: "text", text: "[A file was left out, since it holds a credential.]" };
  return redactor.value(block);
}
