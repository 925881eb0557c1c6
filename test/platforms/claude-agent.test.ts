import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { scriptedStream } from "toolc/testing";
import { expect, onTestFinished, test } from "vitest";
import { codeOf } from "../providers/doc-code.js";
import { contract, tempDirectory } from "../support/project.js";
import { object } from "../support/schemas.js";
import { application, succeed } from "./application.js";

const APP = `
import { appendFileSync } from "node:fs";
import { createGateway, memoryLedger } from "toolc/runtime";
import { tools } from "./generated/index.js";

export const shop = {};
export const gateway = createGateway({
  tools,
  executors: { refund: { run: async ({ cents }) => (appendFileSync("refunds", cents + ";"), { count: 1 }) } },
  authorize: () => "allow",
  ledger: memoryLedger(),
});
`;

const MAIN = `
import { answer } from "./claude-agent.js";

const questions: string[] = [];
const result = await answer("Refund me.", async (question) => questions.push(question) === 1);
console.log(JSON.stringify({ result, questions }));
`;

/** Plays `turns` to the requests that offer tools. The SDK's program makes others, such as for a title. */
async function anthropicServer(turns) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "{}");
    if (!body.stream) return response.writeHead(404).end();
    const turn = body.tools?.length > 0 ? turns[requests.push(body) - 1] : { text: "Title" };
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of scriptedStream("anthropic", turn))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}` };
}

test("the Claude Agent SDK's recipe gives feedback, asks for approval and writes once", async () => {
  const root = application(
    {
      "contracts/refund/v1.yaml": contract("refund", {
        idempotency: { class: "non_idempotent_write", key: ["cents"] },
        approval: "required",
        input: object({ cents: { type: "integer", minimum: 1 } }, ["cents"]),
      }),
      "app.ts": APP,
      "main.ts": MAIN,
      "stdio.ts": codeOf("reference/mcp.md")["stdio.ts"],
      "claude-agent.ts": codeOf("reference/adapters.md", "The Claude Agent SDK")["claude-agent.ts"],
      "tsconfig.json": {
        compilerOptions: {
          strict: true,
          module: "nodenext",
          types: ["node"],
          skipLibCheck: true,
          outDir: "dist",
        },
        files: ["main.ts", "stdio.ts"],
      },
    },
    [
      "@anthropic-ai/claude-agent-sdk@0.3.358",
      "@modelcontextprotocol/server@2.6.0",
      "typescript@6.0.3",
      "@types/node@22.20.8",
    ],
  );
  succeed(root, "npx", "toolc", "generate");
  succeed(root, "npx", "tsc");

  const turns = [0, 5, 5, 7].map((cents, index) => ({
    id: `msg_${index}`,
    calls: [{ id: `toolu_${index}`, name: "mcp__shop__refund", arguments: { cents } }],
  }));
  const { url, requests } = await anthropicServer([...turns, { text: "Done." }]);
  const env = {
    PATH: process.env.PATH,
    HOME: tempDirectory(),
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "test",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  const { stdout } = await promisify(execFile)(process.execPath, ["dist/main.js"], {
    cwd: root,
    env,
    timeout: 60_000,
  });

  const results = requests
    .at(-1)
    .messages.flatMap(({ content }) => content)
    .filter(({ type }) => type === "tool_result")
    .map(({ is_error, content }) => [is_error === true, JSON.stringify(content)]);
  expect(results).toEqual([
    [true, expect.stringContaining("INVALID_ARGUMENTS")],
    [false, expect.stringContaining("count")],
    [false, expect.stringContaining("count")],
    [true, expect.stringContaining("APPROVAL_DENIED")],
  ]);
  expect(requests[0].tools.map(({ name }) => name)).toContain("mcp__shop__refund");
  expect(JSON.parse(stdout)).toMatchObject({
    result: { result: "Done." },
    questions: [expect.stringContaining("5"), expect.stringContaining("7")],
  });
  expect(readFileSync(join(root, "refunds"), "utf8")).toBe("5;");
});
