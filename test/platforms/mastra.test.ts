import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { codeOf } from "../providers/doc-code.js";
import { modelServer } from "../support/model-server.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";
import { application, succeed } from "./application.js";

const PACKAGES = [
  "@mastra/core@1.85.0",
  "@ai-sdk/openai@3.0.141",
  "zod@4.6.7",
  "typescript@6.0.3",
  "@types/node@22.20.8",
];
const input = object({ cents: { type: "integer", minimum: 1 }, memo: { type: "string" } }, ["cents"]);
const idempotency = { class: "non_idempotent_write", key: ["cents"] };

const APP = `
import { createGateway, memoryLedger } from "toolc/runtime";
import { tools } from "./generated/index.js";

export const ran: string[] = [];
const executor = (name: string) => ({ run: async ({ cents }: { cents: number }) => ({ count: ran.push(name + cents) }) });
export const gateway = createGateway({
  tools,
  executors: { pay: executor("pay"), refund: executor("refund") },
  authorize: () => "allow",
  ledger: memoryLedger(),
});
`;

const MAIN = `
import { createOpenAI } from "@ai-sdk/openai";
import { ran } from "./app.js";
import { answer } from "./mastra-agent.js";

const model = createOpenAI({ baseURL: process.argv[2], apiKey: "test" }).responses("m");
const results: [string, string[]][] = [];
let asked = 0;
for (const id of process.argv.slice(3))
  results.push([await answer(model, id, "Go.", async () => ++asked === 1), ran.splice(0)]);
console.log(JSON.stringify(results));
`;

const call = (name, cents) => ({ name, arguments: { cents, memo: null } });
const DONE = { text: "Done." };

test("Mastra's recipe gives feedback, writes once, asks for approvals and stops", async () => {
  const root = application(
    {
      "contracts/pay/v1.yaml": contract("pay", { idempotency, input }),
      "contracts/refund/v1.yaml": contract("refund", { idempotency, input, approval: "required" }),
      "tsconfig.json": {
        compilerOptions: {
          module: "nodenext",
          strict: true,
          skipLibCheck: true,
          types: ["node"],
          outDir: "dist",
        },
        files: ["main.ts"],
      },
      "app.ts": APP,
      "main.ts": MAIN,
      ...codeOf("reference/adapters.md", "Mastra"),
    },
    PACKAGES,
  );
  succeed(root, "npx", "toolc", "generate");
  succeed(root, "npx", "tsc");
  const scripts = {
    feedback: [{ calls: [call("pay", 0)] }, { calls: [call("pay", 1)] }, { calls: [call("pay", 1)] }, DONE],
    approvals: [{ calls: [call("refund", 1), call("refund", 2), call("pay", 3)] }, DONE],
    stop: [{ calls: [call("pay", 0)] }, { calls: [call("pay", 0)] }],
    mended: [{ calls: [{ name: "pay", arguments: '{"cents":4,"memo":null,}' }] }, DONE],
    repeatedKey: [{ calls: [{ name: "pay", arguments: '{"cents":1,"cents":2,"memo":null}' }] }, DONE],
    cutOff: [{ calls: [call("pay", 1)], end: "cut-off" }],
  };
  const { client, requests } = await modelServer("openai", Object.values(scripts).flat());
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [join(root, "dist/main.js"), client.baseURL, ...Object.keys(scripts)],
    { env: { ...process.env, MASTRA_TELEMETRY_DISABLED: "1" } },
  );
  expect(JSON.parse(stdout.trim().split("\n").at(-1))).toEqual([
    ["Done.", ["pay1"]],
    ["Done.", ["refund1", "pay3"]],
    [expect.stringContaining("same"), []],
    ["Done.", ["pay4"]],
    ["Done.", ["pay2"]],
    ["", []],
  ]);
  expect(requests[0].tools[0]).toMatchObject({ strict: true, parameters: { required: ["cents", "memo"] } });
  expect(JSON.parse(requests[1].input.at(-1).output).error.code).toBe("INVALID_ARGUMENTS");
});
