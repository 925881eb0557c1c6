import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { importTools } from "toolc";
import { scriptedResponse, scriptedStream } from "toolc/testing";
import { beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { OPERATIONS } from "../../generator/cli/serve/tasks.js";
import { repository } from "../support/project.js";
import { bareProject, mockApi, overHttp, read, refusal, start, write } from "./support.js";

const [TOKEN, MCP_TOKEN] = ["t".repeat(32), "m".repeat(32)];
const description = readFileSync(join(repository, "schemas/tasks.openapi.yaml"), "utf8");
const openapi = parse(description);
const ajv = new Ajv({ strict: false }).addSchema(openapi, "api");

/** The faults of a body by the OpenAPI file, at a place of an operation. */
function faultsOf(path, keys, body) {
  const given = keys.reduce((part, key) => part[key], openapi.paths[`/${path}`].post);
  const pointer = given.$ref ?? `#/paths/~1${path.replace("/", "~1")}/post/${keys.join("/")}`;
  const validate = ajv.getSchema(`api${pointer}/content/application~1json/schema`);
  return validate(body) ? [] : validate.errors;
}

const projectFor = (url, more) =>
  bareProject({
    "toolc.yaml": { backends: { api: { url } }, serve: { maxBytes: 100_000 } },
    "contracts/get_order.yaml": read("get_order"),
    "contracts/refund.yaml": write("refund"),
    "contracts/payout.yaml": write("payout", { approval: "required" }),
    ...more,
  });

let api: Awaited<ReturnType<typeof mockApi>>;
let server: Awaited<ReturnType<typeof start>>;
beforeAll(async () => {
  api = await mockApi();
  server = await start(projectFor(api.url), ["--http", "0"], {
    TOOLC_TASKS_TOKEN: TOKEN,
    TOOLC_TOKEN: MCP_TOKEN,
  });
});

/** What succeeds must fit the OpenAPI file, both ways. */
async function post(path, body, { token = TOKEN, to = server, ...init } = {}) {
  const response = await fetch(new URL(`/v1/${path}`, to.url), {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body: typeof body === "string" ? body : JSON.stringify(body),
    ...init,
  });
  const answer = await response.json();
  if (!response.ok) return `${response.status} ${answer.error.message}`;
  expect([...faultsOf(path, ["requestBody"], body), ...faultsOf(path, ["responses", "200"], answer)]).toEqual(
    [],
  );
  return answer;
}

const taskOf = (conversation, more) => ({ conversation, id: "t", principal: { id: "ada" }, ...more });
const calling = (name, id) => ({ calls: [{ name, arguments: { id } }] });
const sentTo = (id) => api.requests.filter(({ path }) => path.endsWith(`/${id}`));

test("the OpenAPI file has every operation, and imports cleanly", async () => {
  expect(Object.keys(openapi.paths)).toEqual(Object.keys(OPERATIONS).map((path) => `/${path}`));
  const { written, diagnostics } = await importTools({
    root: bareProject({ "api.yaml": description }),
    file: "api.yaml",
  });
  expect([written.length, diagnostics.filter(({ severity }) => severity === "error")]).toEqual([7, []]);
});

test.each(["openai", "openai-chat", "anthropic", "gemini", "gemini-interactions", "bedrock"])(
  "%s: a response that is sent again, whole or as events, has one effect",
  async (provider) => {
    const task = taskOf(provider, { provider });
    expect(JSON.stringify((await post("tasks/open", { task })).request)).toContain("refund");
    const script = { id: "r1", reasoning: "Hm.", ...calling("refund", provider) };
    const response = scriptedResponse(provider, script);
    const first = await post("tasks/handle", { task, response });
    const again = await post("tasks/handle", { task, events: [...scriptedStream(provider, script)] });
    expect([first.turn.next, again.turn.calls[0].output, sentTo(provider).length]).toEqual([
      "continue",
      first.turn.calls[0].output,
      1,
    ]);
  },
);

test("a caller that hangs up during a write gets its outcome by asking again", async () => {
  const body = { task: taskOf("slow"), call: { id: "1", name: "refund", arguments: { id: "slow" } } };
  const controller = new AbortController();
  const first = post("tasks/call", body, { signal: controller.signal }).catch(() => "hung up");
  await expect.poll(() => sentTo("slow")).toHaveLength(1);
  controller.abort();
  const second = post("tasks/call", body);
  await post("tasks/open", { task: body.task });
  api.release();
  expect([await first, (await second).call.state, sentTo("slow").length]).toEqual([
    "hung up",
    "succeeded",
    1,
  ]);
});

test("an approval is listed, decided once, and then runs", async () => {
  const body = { task: taskOf("approval"), call: { id: "1", name: "payout", arguments: { id: "big" } } };
  const { id } = (await post("tasks/call", body)).call.approval;
  expect((await post("approvals/list", { principal: "ada" })).approvals).toMatchObject([
    { id, input: { id: "big" } },
  ]);
  for (const _ of [1, 2]) expect(await post("approvals/approve", { id, by: "kim" })).toEqual({});
  expect(await post("approvals/deny", { id, by: "kim" })).toMatch(/^409 .*already approved/);
  expect(await post("writes/settle", { id, by: "kim", state: "failed" })).toMatch(/^409 /);
  expect([(await post("tasks/call", body)).call.state, sentTo("big").length]).toEqual(["succeeded", 1]);
});

test("a call that is written for another version than its conversation's does not run", async () => {
  const body = { task: taskOf("version"), call: { id: "1", name: "refund", arguments: { id: "v" } } };
  expect([await post("tasks/call", { ...body, version: 2 }), sentTo("v")]).toEqual([
    expect.stringMatching(/^409 .*has version 1 of refund/),
    [],
  ]);
  expect((await post("tasks/call", { ...body, version: 1 })).call.state).toBe("succeeded");
});

test("a task's budget and stop last from request to request", async () => {
  const task = taskOf("stop", { provider: "anthropic", budget: { repairs: 1 } });
  const handle = (name) =>
    post("tasks/handle", { task, response: scriptedResponse("anthropic", calling(name, "1")) });
  expect((await handle("nothing")).stop).toBeUndefined();
  expect((await handle("other")).stop.code).toBe("BUDGET_EXHAUSTED");
  expect((await post("tasks/open", { task })).stop.code).toBe("BUDGET_EXHAUSTED");
});

test.each([
  ["tasks/open", "{", "400 The body must be a JSON object"],
  ["tasks/open", {}, "400 This request needs `task`"],
  ["tasks/open", { task: taskOf("c", { principal: "ada" }) }, "400 A task's `principal` must be an object"],
  ["tasks/open", { task: taskOf("c", { tool: [] }) }, "Did you mean `tools`?"],
  ["tasks/open", { task: taskOf("c", { provider: "mcp" }) }, "400 A task's `provider`"],
  ["tasks/handle", { task: taskOf("c", { provider: "openai" }) }, "400 Give either `response`"],
  ["tasks/handle", { task: taskOf("c"), response: {} }, "400 task.handle needs a task that was opened with"],
  [
    "tasks/call",
    { task: taskOf("c"), call: { id: "1", name: "refund", input: {} } },
    "400 `call` has no option `input`",
  ],
  ["approvals/approve", { by: "kim" }, "400 This request needs the `id`"],
  ["tasks/open", " ".repeat(200_000), "413 A request may have 100000 bytes"],
  [
    "tasks/open",
    `{"task":{"known":${"[".repeat(255)}${"]".repeat(255)}}}`,
    "413 A request may nest 256 levels",
  ],
  ["tasks/open", { task: taskOf("c", { tools: [{ name: "refund" }] }) }, "400 A task's `tools` and"],
  ["tasks/open", { task: taskOf("c", { policy: { require: [1] } }) }, "must list tools by name"],
  ["tasks/open", { task: taskOf("c", { context: { ["a.".repeat(256)]: 1 } }) }, "400 A name in a task's"],
  [
    "tasks/call",
    { task: taskOf("c"), call: { id: "1", name: "refund" }, version: "1" },
    "400 `version` must be",
  ],
  ["constructor", {}, "404 The paths below /v1/ are"],
])("%s refuses a mistake, and says which (%#)", async (path, body, words) => {
  expect(await post(path, body)).toContain(words);
});

test("a response that is too deep to send back is refused before its write runs", async () => {
  const response = scriptedResponse("anthropic", { text: "Now.", ...calling("refund", "deep") });
  const body = JSON.stringify({ task: taskOf("deep", { provider: "anthropic" }), response });
  const deep = body.replace('"Now."', `"Now.","more":${"[".repeat(20_000)}${"]".repeat(20_000)}`);
  expect([await post("tasks/handle", deep), sentTo("deep")]).toEqual([expect.stringMatching(/^413 /), []]);
  const brackets = JSON.parse(body.replace("Now.", "[".repeat(1000)));
  expect((await post("tasks/handle", brackets)).turn.calls[0].state).toBe("succeeded");
});

test("neither kind of token opens the other door", async () => {
  for (const token of [MCP_TOKEN, ""]) expect(await post("approvals/list", {}, { token })).toMatch(/^401 /);
  const mcp = { url: new URL("/mcp", server.url) };
  await expect(overHttp(mcp, TOKEN)).rejects.toThrow();
  expect((await overHttp(mcp, MCP_TOKEN)).names).toHaveLength(3);

  const root = projectFor(api.url);
  const http = ["--http", "0"];
  expect(await refusal(root, http, { TOOLC_TASKS_TOKEN: TOKEN, TOOLC_TOKEN: TOKEN })).toMatch(
    /^2 .*Give it its own/s,
  );
  expect(await refusal(root, http, { TOOLC_TASKS_TOKEN: "short" })).toMatch(/^2 .*at least 32/s);
  const onlyMcp = await start(root, http, { TOOLC_TOKEN: MCP_TOKEN });
  expect(await post("approvals/list", {}, { to: onlyMcp, token: MCP_TOKEN })).toMatch(
    /^404 The tasks API is off/,
  );
});

test("serve.ts authorizes a task's calls, with its context, and what it throws stays in the server", async () => {
  const hooks = `export const authorize = ({ context }) => (context.plan === "paid" && context.region === "eu" ? "allow" : "deny");
export function context(_request, { id }) { if (id === "bad") throw new TypeError("a secret"); return { region: "eu" }; }`;
  const to = await start(projectFor(api.url, { "serve.mjs": hooks }), ["--http", "0", "--until-eof"], {
    TOOLC_TASKS_TOKEN: TOKEN,
  });
  const call = { id: "1", name: "get_order", arguments: { id: "1" } };
  const stateWith = async (plan) =>
    (await post("tasks/call", { task: taskOf(plan, { context: { plan } }), call }, { to })).call.state;
  expect([await stateWith("paid"), await stateWith("free")]).toEqual(["succeeded", "rejected"]);
  expect(await post("tasks/open", { task: taskOf("c", { principal: { id: "bad" } }) }, { to })).toBe(
    "500 The server failed. Its log says where.",
  );
  to.child.stdin.end();
  expect([await to.exited, to.stderr.includes("a secret")]).toEqual([0, false]);
});
