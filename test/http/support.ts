import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { generate } from "toolc";
import { httpBackend } from "toolc/http";
import { createGateway, memoryLedger } from "toolc/runtime";
import { onTestFinished } from "vitest";
import { PRINCIPAL, send } from "../support/gateway.js";
import { tempProject } from "../support/project.js";

export const variable = (name) => `\${${name}}`;

export const json =
  (status, body = {}, headers = {}) =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

export const raw =
  (headers, body, status = 200) =>
  (response) =>
    response.writeHead(status, headers).end(body);

/** A loopback server that gives these answers in turn, and the last one from then on. */
export async function serve(...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers, socket } = request;
    const bytes = await buffer(request);
    const seen = { method, url, headers, bytes, body: bytes.toString(), port: socket.remotePort };
    requests.push(seen);
    (answers[requests.length - 1] ?? answers.at(-1) ?? json(200))(response, seen);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url, requests, close };
}

/** The generated `tools` of a project with one backend, `api`. */
export async function generated(contracts, settings = {}) {
  const root = tempProject({
    "toolc.yaml": { tests: false, backends: { api: { url: variable("API_URL"), ...settings } } },
    ...Object.fromEntries(contracts.map((entry) => [`contracts/${entry.name}.yaml`, entry])),
  });
  const errors = (await generate({ root })).diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new Error(JSON.stringify(errors, null, 2));
  return (await import(join(root, "generated/index.ts"))).tools;
}

export function gatewayTo(url, tools, { env, context, ...options } = {}) {
  const [events, errors] = [[], []];
  const gateway = createGateway({
    tools,
    executors: {},
    authorize: () => "allow",
    ledger: memoryLedger(),
    onEvent: (event) => events.push(event),
    onError: (error) => errors.push(error),
    limits: { backoffMs: 1 },
    env: { TOOLC_API_URL: url, ...env },
    ...options,
  });
  onTestFinished(() => gateway.close());
  const task = gateway.task({ conversation: "c1", id: "t1", principal: PRINCIPAL, context });
  return { gateway, events, errors, call: async (name, input) => send(await task, name, input) };
}

/** The backend without a gateway: `run(binding, values, policy)`. */
export function clientOf(url, settings = {}, env = {}) {
  const client = httpBackend("api", { url, ...settings }).open(env);
  const attached = [];
  const run = (binding, values = {}, policy = {}) =>
    client.run(
      {
        backend: { name: "api", ...(typeof binding === "string" ? { request: binding } : binding) },
        idempotency: { class: "read_only" },
        timeoutMs: 60_000,
        ...policy,
      },
      values,
      { signal: new AbortController().signal, attach: (one) => attached.push(one) },
    );
  return { run, attached };
}

/** The one request that a call makes. */
export async function sentBy(binding, values, settings) {
  const { url, requests } = await serve();
  await clientOf(url, settings).run(binding, values);
  return requests[0];
}
