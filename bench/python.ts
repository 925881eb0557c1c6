// A read of five fields in Python: through the gateway, and on the MCP Python SDK's own server with the official
// client. Then a turn through the generated client, and the start of a backend of 1,000 tools.
// TOOLC_PYTHON is an interpreter with test/python/requirements.txt.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { generate } from "../dist/index.js";
import { createGateway, memoryLedger } from "../dist/runtime.js";
import { realTools } from "./support/corpus.js";
import { CLI } from "./support/process.js";
import { importTools, inProject, write } from "./support/project.js";
import { printTable } from "./support/table.js";

const python = process.env.TOOLC_PYTHON;
if (!python) {
  console.log("Left out: set TOOLC_PYTHON.");
  process.exit();
}

const CALLS = 1600;
const INPUT = { id: "ord_1", note: "Leave it at the door.", count: 2, gift: true, tags: ["a", "b"] };
const CONTRACT = `name: look
version: 1
purpose: Read an order.
idempotency: read_only
backend: { name: py }
input:
  type: object
  required: [id, note, count, gift, tags]
  properties:
    id: { type: string }
    note: { type: string }
    count: { type: integer }
    gift: { type: boolean }
    tags: { type: array, items: { type: string } }
`;
const PEER = (kind: string): string => `from mcp.server import MCPServer
server = MCPServer("peer", log_level="ERROR")
@server.tool()
${kind} look(id: str, note: str, count: int, gift: bool, tags: list[str]) -> str:
    return id
server.run()
`;
const AGENT = `import json, sys, time
from client import Gateway
with Gateway.local(".", command=sys.argv[1:]) as gateway:
    def turn(index):
        task = gateway.task(provider="openai-chat", conversation=str(index), id="t", principal="u")
        call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": ${JSON.stringify(JSON.stringify(INPUT))}}}
        choice = {"message": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
        assert task.handle({"id": "r", "choices": [choice]}).calls[0].state == "succeeded"
    turn(-1)
    start = time.perf_counter()
    for index in range(300):
        turn(index)
    print(round((time.perf_counter() - start) / 300 * 1000, 1))
`;

async function callsPerSecond(call: (id: string) => Promise<unknown>, atOnce: number): Promise<number> {
  await call("first");
  const start = performance.now();
  const work = async (_: unknown, worker: number): Promise<void> => {
    for (let index = 0; index < CALLS / atOnce; index++) await call(`${atOnce}-${worker}-${index}`);
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return Math.round((CALLS / (performance.now() - start)) * 1000);
}

function settingsFor(root: string): void {
  const backends = { py: { python: "py", interpreter: python } };
  write(root, "toolc.yaml", JSON.stringify({ executors: false, backends, python: { client: "client" } }));
}

async function gatewayIn(root: string) {
  process.chdir(root);
  const { tools } = await import(pathToFileURL(join(root, "generated/index.ts")).href);
  return createGateway({ tools, authorize: () => "allow", ledger: memoryLedger(), onError() {} });
}

const rows: Record<string, string | number>[] = [];
for (const kind of ["def", "async def"])
  await inProject(async (root) => {
    settingsFor(root);
    write(root, "contracts/look/v1.yaml", CONTRACT);
    write(root, "py/executors/look.py", `${kind} run(input, ctx):\n    return input.id\n`);
    await generate({ root });
    const gateway = await gatewayIn(root);
    const client = new Client({ name: "bench", version: "1" });
    await client.connect(new StdioClientTransport({ command: python, args: ["-c", PEER(kind)] }));
    const ours = async (id: string): Promise<void> => {
      const task = await gateway.task({ conversation: id, id, principal: { id: "u" } });
      const { state } = await task.call({ id, name: "look", arguments: INPUT });
      if (state !== "succeeded") throw new Error(state);
    };
    for (const atOnce of [1, 16])
      rows.push({
        Function: kind,
        "At once": atOnce,
        toolc: await callsPerSecond(ours, atOnce),
        "MCP SDK": await callsPerSecond(() => client.callTool({ name: "look", arguments: INPUT }), atOnce),
      });
    await Promise.all([gateway.close(), client.close()]);
    const turn = execFileSync(python, ["-c", AGENT, process.execPath, CLI], { encoding: "utf8" });
    console.log(`${kind}: opening a task and handling a turn from Python takes ${turn.trim()} ms`);
  });
printTable("Calls a second", rows);

await inProject(async (root) => {
  importTools(root, realTools(1000));
  const names = readdirSync(join(root, "contracts")).filter((name) => !name.startsWith("_"));
  for (const path of names.map((name) => `contracts/${name}/v1.yaml`))
    write(root, path, `${readFileSync(join(root, path), "utf8")}backend: { name: py }\n`);
  settingsFor(root);
  const timed = async (what: string, work: () => unknown): Promise<void> => {
    const start = performance.now();
    await work();
    console.log(`${what}: ${((performance.now() - start) / 1000).toFixed(2)} s`);
  };
  const run = (program: string, args: string[], cwd = root): Buffer =>
    execFileSync(program, args, { cwd, input: "" });
  await timed("1,000 tools, a cold generate with both", () => run(process.execPath, [CLI, "generate"]));
  await timed("Again, with no change", () => run(process.execPath, [CLI, "generate"]));
  for (const which of ["first", "second"])
    await timed(`The backend's ${which} start`, () => run(python, ["-m", "generated"], join(root, "py")));
});
