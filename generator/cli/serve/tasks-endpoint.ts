import { isUtf8 } from "node:buffer";
import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { isBytes } from "../../../runtime/core/built-ins.js";
import { getOwn, isObject } from "../../../runtime/core/json.js";
import { LedgerRefusal } from "../../../runtime/ledger/operations.js";
import { LedgerUnavailable } from "../../../runtime/ledger/transaction.js";
import { tooDeepAt } from "../../config/json-size.js";
import { describeThrown, log } from "./log.js";
import type { Service } from "./service.js";
import { MAX_DEPTH, OPERATIONS } from "./tasks.js";
import { digestOf, TASKS_VARIABLE } from "./tokens.js";

export const TASKS_PATH = "/v1/";
/** A stream's events take far more room than the response that they make. */
const DEFAULT_MAX_BYTES = 32 * 1024 * 1024;

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Serves the requests below `TASKS_PATH`. `tokenDigest` is undefined where the API is off. */
export function tasksEndpoint(
  service: Service,
  tokenDigest: Buffer | undefined,
  maxBytes = DEFAULT_MAX_BYTES,
): (path: string, request: IncomingMessage, response: ServerResponse) => Promise<void> {
  async function answer(path: string, request: IncomingMessage): Promise<object> {
    if (!tokenDigest)
      throw new Refusal(404, `The tasks API is off. Start the server with ${TASKS_VARIABLE} set.`);
    const [, token = ""] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "") ?? [];
    if (!timingSafeEqual(digestOf(token), tokenDigest))
      throw new Refusal(401, `Send the server's ${TASKS_VARIABLE} as a bearer token.`);
    const operation = getOwn(OPERATIONS, path.slice(TASKS_PATH.length));
    if (!operation)
      throw new Refusal(404, `The paths below ${TASKS_PATH} are: ${Object.keys(OPERATIONS).join(", ")}.`);
    if (request.method !== "POST") throw new Refusal(405, "Every operation is a POST.");
    // A caller that hangs up cancels nothing: it will send the request again, and get the outcome.
    return operation(service, await readBody(request, maxBytes));
  }

  return async (path, request, response) => {
    const [status, body] = await answer(path, request).then(
      (result) => [200, result] as const,
      (error) => {
        const { status, message } = refusalOf(error);
        return [status, { error: { message } }] as const;
      },
    );
    // What is left of a refused body would block the connection.
    request.resume();
    const challenge = status === 401 && { "www-authenticate": "Bearer" };
    response
      .writeHead(status, { "content-type": "application/json", ...challenge })
      .end(JSON.stringify(body, plain));
  };
}

async function readBody(request: IncomingMessage, maxBytes: number): Promise<Record<string, unknown>> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) {
      throw new Refusal(
        413,
        `A request may have ${maxBytes} bytes. \`serve.maxBytes\` in toolc.yaml sets that.`,
      );
    }
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  const text = isUtf8(bytes) ? new TextDecoder().decode(bytes) : "";
  if (tooDeepAt(text, MAX_DEPTH) !== undefined)
    throw new Refusal(413, `A request may nest ${MAX_DEPTH} levels deep.`);
  try {
    const body = JSON.parse(text);
    if (isObject(body)) return body;
  } catch {
    // Refused below, without the parser's quotation.
  }
  throw new Refusal(400, "The body must be a JSON object, in UTF-8.");
}

function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof LedgerRefusal) return new Refusal(409, error.message);
  if (error instanceof LedgerUnavailable) return new Refusal(503, "The ledger cannot be reached.");
  if (error instanceof TypeError || error instanceof RangeError) return new Refusal(400, error.message);
  log(`A request failed with ${describeThrown(Object(error).cause ?? error)}.`);
  return new Refusal(500, "The server failed. Its log says where.");
}

/** Bedrock's messages hold bytes, and an output that was withheld may hold anything. */
function plain(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  if (isBytes(original)) return Buffer.from(original).toString("base64");
  if (key !== "rawOutput") return value;
  try {
    const text = JSON.stringify(value);
    return tooDeepAt(text, MAX_DEPTH) === undefined ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
