import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { scriptedResponse } from "toolc/testing";
import { onTestFinished } from "vitest";
import { evaluate } from "../../generator/eval/evaluate.js";
import { cli } from "../support/command.js";
import { contract, tempDirectory, writeFiles } from "../support/project.js";
import { refusalOf } from "../support/provider-rules.js";

const object = (properties, required = Object.keys(properties)) => ({ type: "object", required, properties });

export const SHOP = {
  "contracts/get_order.yaml": contract("get_order", {
    purpose: "Read an order.",
    input: object({ order_id: { type: "string", pattern: "^ord_" } }),
    output: object({ payment_id: { type: "string" } }),
    examples: [{ input: { order_id: "ord_1" }, output: { payment_id: "pay_example" } }],
  }),
  "contracts/refund.yaml": contract("refund", {
    purpose: "Give money back.",
    idempotency: "non_idempotent_write",
    approval: "required",
    input: object(
      {
        payment_id: { type: "string", "x-from": "get_order.payment_id" },
        reason: { type: "string", enum: ["damaged", "late"], default: "late" },
        lines: { type: "array", items: object({ sku: { type: "string" }, count: { type: "integer" } }) },
      },
      ["payment_id"],
    ),
  }),
  "contracts/cancel.yaml": contract("cancel", {
    purpose: "Call an order off.",
    idempotency: "idempotent_write",
    input: object({ order_id: { type: "string" } }),
  }),
};

export function projectWith(cases, files = {}) {
  const root = tempDirectory();
  writeFiles(root, { ...SHOP, "evals/cases.yaml": cases, ...files });
  return root;
}

export const call = (name, input) => ({ calls: [{ name, arguments: input }] });
export const READ = call("get_order", { order_id: "ord_1" });
export const WORDS = { text: "You are welcome." };

/**
 * A provider on the loopback interface. `answer(body, index)` gives a script, `{ raw }`, or `{ status, headers, text }`.
 * A list of those is given out in turn, and its last ever after.
 */
export async function provide(answer, provider = "openai-chat") {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(await text(request));
    const index = requests.push({ url: request.url, headers: request.headers, body, at: Date.now() }) - 1;
    const refusal = refusalOf(provider, body);
    const given = Array.isArray(answer) ? (answer[index] ?? answer.at(-1)) : await answer(body, index);
    const turn = refusal ? { status: 400, text: refusal } : given;
    if (turn.reset) return request.socket.destroy();
    response.writeHead(turn.status ?? 200, turn.headers);
    response.end(turn.status ? turn.text : JSON.stringify(turn.raw ?? scriptedResponse(provider, turn)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const baseUrl = `http://127.0.0.1:${server.address().port}`;
  const run = (root, options) => evaluate({ root, provider, model: "m", baseUrl, env: {}, ...options });
  const command = (cwd, args = [], env = {}) =>
    new Promise((resolve) => {
      const all = [cli, "eval", "--provider", provider, "--model", "m", "--base-url", baseUrl, ...args];
      execFile(process.execPath, all, { cwd, env }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  return { requests, baseUrl, close, run, command };
}
