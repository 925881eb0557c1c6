import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AbstractChat, DefaultChatTransport } from "ai";
import { expect, onTestFinished, test, vi } from "vitest";
import { resultsIn } from "../adapters/ai-support.js";
import { run } from "../support/command.js";
import { modelServer } from "../support/model-server.js";
import { writeFiles } from "../support/project.js";
import { application, succeed } from "./application.js";
import { filled, REFUND, TYPESCRIPT } from "./desk.js";

const NEXT = "node_modules/next/dist/bin/next";
const PACKAGES = [
  "next@16.5.3",
  "react@19.3.1",
  "react-dom@19.3.1",
  "@types/react@19.3.4",
  "ai@7.1.21",
  "@ai-sdk/openai@4.0.145",
  "zod@4.6.7",
];

// As create-next-app writes it.
const TSCONFIG = {
  compilerOptions: {
    target: "ES2017",
    lib: ["dom", "dom.iterable", "esnext"],
    allowJs: true,
    skipLibCheck: true,
    strict: true,
    noEmit: true,
    esModuleInterop: true,
    module: "esnext",
    moduleResolution: "bundler",
    resolveJsonModule: true,
    isolatedModules: true,
    jsx: "react-jsx",
    incremental: true,
    plugins: [{ name: "next" }],
    paths: { "@/*": ["./*"] },
  },
  include: [
    "next-env.d.ts",
    "**/*.ts",
    "**/*.tsx",
    ".next/types/**/*.ts",
    ".next/dev/types/**/*.ts",
    "**/*.mts",
  ],
  exclude: ["node_modules"],
};

const ROUTE = `
  import { openai } from "@ai-sdk/openai";
  import { convertToModelMessages, streamText, type UIMessage } from "ai";
  import { aiTools } from "toolc/ai";
  import { createGateway, sqliteLedger } from "toolc/runtime";
  import { executors } from "@/executors";
  import { tools } from "@/generated";

  const gateway = createGateway({ tools, executors, authorize: () => "allow", ledger: sqliteLedger("ledger.db") });

  export async function POST(request: Request) {
    const { id, messages }: { id: string; messages: UIMessage[] } = await request.json();
    const task = await gateway.task({
      provider: "openai",
      conversation: id,
      id: messages.findLast(({ role }) => role === "user")!.id,
      principal: { id: "me" },
      context: {},
    });
    const result = streamText({
      model: openai("m"),
      providerOptions: { openai: { store: false } },
      messages: await convertToModelMessages(messages),
      ...aiTools(task, { approver: "me" }),
    });
    return result.toUIMessageStreamResponse({ originalMessages: messages });
  }`;

/** What `useChat` wraps, with its state in a plain object. */
function chatWith(api) {
  const state = {
    status: "ready",
    messages: [],
    pushMessage: (message) => state.messages.push(message),
    popMessage: () => state.messages.pop(),
    replaceMessage: (index, message) => state.messages.splice(index, 1, structuredClone(message)),
    snapshot: structuredClone,
  };
  return new AbstractChat({ state, transport: new DefaultChatTransport({ api }) });
}

async function serve(root, env) {
  const args = [NEXT, "start", "--hostname", "127.0.0.1", "--port", "0"];
  const server = spawn(process.execPath, args, {
    cwd: root,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  let output = "";
  server.stdout.on("data", (chunk) => {
    output += chunk;
  });
  await vi.waitFor(() => expect(output).toContain("Ready"), 120_000);
  return /http:\/\/127\.0\.0\.1:\d+/.exec(output)[0];
}

test("a Next.js route asks for approval in one request, and refunds once in the next", async () => {
  const root = application(
    {
      "package.json": { private: true },
      "tsconfig.json": TSCONFIG,
      "contracts/refund.yaml": { ...REFUND, approval: "required" },
      "app/api/chat/route.ts": ROUTE,
    },
    [...PACKAGES, ...TYPESCRIPT],
  );
  succeed(root, "npx", "--no", "toolc", "generate");
  const stub = `import { appendFileSync } from "node:fs";\n${readFileSync(join(root, "executors/refund.ts"), "utf8")}`;
  writeFiles(root, {
    "executors/refund.ts": filled(stub, 'appendFileSync("refunds.log", _input.payment_id);'),
  });

  const { client, requests } = await modelServer("openai", [
    { calls: [{ name: "refund", arguments: { payment_id: "pay_1" } }] },
    { text: "Refunded." },
    { text: "Refunded." },
  ]);
  const env = {
    NODE_ENV: "production",
    NEXT_TELEMETRY_DISABLED: "1",
    OPENAI_API_KEY: "test",
    OPENAI_BASE_URL: client.baseURL,
  };
  const { status, stdout, stderr } = run(root, process.execPath, [NEXT, "build"], env);
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toContain("Turbopack");

  const chat = chatWith(`${await serve(root, env)}/api/chat`);
  const part = (type) => chat.lastMessage.parts.findLast((one) => one.type === type);
  const refunds = join(root, "refunds.log");
  await chat.sendMessage({ text: "Refund pay_1." });
  expect(chat.error).toBeUndefined();
  expect(part("tool-refund").state).toBe("approval-requested");
  expect(existsSync(refunds)).toBe(false);

  await chat.addToolApprovalResponse({ id: part("tool-refund").approval.id, approved: true });
  const approved = structuredClone(chat.messages);
  await chat.sendMessage();
  expect(chat.error).toBeUndefined();
  expect(part("tool-refund")).toMatchObject({ state: "output-available", output: { refunded: true } });
  expect(part("text").text).toBe("Refunded.");
  expect(resultsIn(requests[1])).toEqual(['{"refunded":true}']);

  // As a browser does when the response is lost.
  chat.messages = approved;
  await chat.sendMessage();
  expect(part("tool-refund").state).toBe("output-available");
  expect(readFileSync(refunds, "utf8")).toBe("pay_1");
});
