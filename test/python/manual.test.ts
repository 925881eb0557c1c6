import { once } from "node:events";
import { chmodSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { codeOf } from "../providers/doc-code.js";
import { start } from "../serve/support.js";
import { vitest } from "../suites/vitest.js";
import { cli, toolc, tsc } from "../support/command.js";
import { modelServer } from "../support/model-server.js";
import { repository, tempProject, writeFiles } from "../support/project.js";
import { describeInPython, findingsOf, pythonEnv, runPython } from "./support.js";

const TOKEN = "t".repeat(32);
const EXECUTOR = "services/billing/executors/refund.py";
const refund = (amount_cents) => ({
  calls: [{ name: "refund", arguments: { payment_id: "pay_1", amount_cents } }],
});
const TURNS = [refund(0), refund(500), { text: "Refunded." }];
const TRANSCRIPT = "continue ['rejected']\ncontinue ['succeeded']\ndone []\n";

/** The page's project. With `dies`, Python ends after each refund, before it has answered. */
function manualProject({ dies = false } = {}) {
  const files = { ...codeOf("guide/python.md"), ...codeOf("reference/python.md") };
  if (dies)
    files[EXECUTOR] = `import os\n${files[EXECUTOR].replace(/^ {4}return Output\(.*/m, "    os._exit(1)")}`;
  const root = tempProject(
    { ...files, "node_modules/.bin/toolc": `#!/bin/sh\nexec "${process.execPath}" "${cli}" "$@"\n` },
    ["vitest"],
  );
  chmodSync(join(root, "node_modules/.bin/toolc"), 0o755);
  expect(toolc(root, ["generate"]).status).toBe(0);
  return root;
}

function refundsIn(root) {
  const folder = join(root, "services/billing/refunds");
  return readdirSync(folder).map((file) => readFileSync(join(folder, file), "utf8"));
}

/** The tasks API behind a proxy that loses the answer to the first sending of every request. */
async function lossyGateway(root) {
  const { url } = await start(root, ["--http", "0"], { ...pythonEnv(), TOOLC_TASKS_TOKEN: TOKEN });
  let count = 0;
  const proxy = createServer(async (request, response) => {
    const headers = { authorization: request.headers.authorization };
    const answer = await fetch(new URL(request.url, url), {
      method: "POST",
      headers,
      body: await text(request),
    });
    const body = await answer.text();
    if (++count % 2 === 1) request.socket.destroy();
    else response.writeHead(answer.status).end(body);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return { TOOLC_URL: `http://127.0.0.1:${proxy.address().port}`, TOOLC_TASKS_TOKEN: TOKEN };
}

async function providerEnv(provider, turns = TURNS) {
  const { url, requests } = await modelServer(provider, turns);
  const prefix = provider === "anthropic" ? "ANTHROPIC" : "OPENAI";
  return { requests, env: { [`${prefix}_API_KEY`]: "test", [`${prefix}_BASE_URL`]: url, MODEL_URL: url } };
}

describeInPython("the page on Python", () => {
  test("its code passes the checkers, and its generated tests run the executor", async () => {
    const root = manualProject();
    const service = join(root, "services/billing");
    const agents = ["agent.py", "async_agent.py", "toolc_client"];
    expect(await findingsOf(service, "ruff")).toBe("");
    expect(await findingsOf(root, "ruff", agents)).toBe("");
    expect(await findingsOf(root, "mypy", ["toolc_client"])).toBe("");
    expect(tsc(root)).toBe("");
    const { passed, failed } = vitest(root, [], pythonEnv());
    expect(failed).toEqual([]);
    for (const promise of [
      "fails with PAYMENT_DISPUTED",
      "changes nothing in check",
      "tells the truth in reconcile",
    ])
      expect(passed).toContainEqual(expect.stringContaining(promise));

    const careless = codeOf("guide/python.md")[EXECUTOR].replace(
      'return "outcome_unknown"',
      "return Succeeded(Output(refund_id=''))",
    );
    writeFiles(root, { [EXECUTOR]: careless });
    expect(vitest(root, ["-t", "reconcile"], pythonEnv()).failed).toHaveLength(1);
  });

  test("the openai SDK gets through a repair, an approval and a process that dies, on a server of its own", async () => {
    const root = manualProject({ dies: true });
    const { env, requests } = await providerEnv("openai", TURNS.toSpliced(2, 0, refund(500)));
    const { stdout, stderr } = await runPython(root, ["agent.py"], env);
    expect([stdout, refundsIn(root)], stderr).toEqual([
      TRANSCRIPT.replace("\n", "\ncontinue ['outcome_unknown']\n"),
      ["500"],
    ]);
    expect(requests[3].input.at(-1).output).toContain("refund_id");
  });

  test.each([
    ["openai", (files) => files["agent.py"].replace('Gateway.local(".")', "Gateway()")],
    ["anthropic", (files) => files["async_agent.py"]],
  ])("the %s SDK gets through those and every lost response, with one effect", async (provider, codeIn) => {
    const root = manualProject({ dies: true });
    const env = { ...(await providerEnv(provider)).env, ...(await lossyGateway(root)) };
    const { stdout, stderr } = await runPython(
      root,
      ["-c", codeIn({ ...codeOf("guide/python.md"), ...codeOf("reference/python.md") })],
      env,
    );
    expect([stdout, refundsIn(root)], stderr).toEqual([TRANSCRIPT, ["500"]]);
  });

  test("every SDK's responses and streams go in, and its messages come back as it takes them", async () => {
    const root = manualProject();
    const { url } = await start(root, ["--http", "0"], { ...pythonEnv(), TOOLC_TASKS_TOKEN: TOKEN });
    const providers = ["openai", "openai-chat", "anthropic", "gemini", "bedrock"];
    const turns = [{ reasoning: "Hm.", text: "One moment.", ...refund(500) }, { text: "Refunded." }];
    const urls = {};
    for (const provider of providers)
      urls[provider] = (await modelServer(provider, [...turns, ...turns, ...turns], { http1: true })).url;
    const env = { TOOLC_URL: url, TOOLC_TASKS_TOKEN: TOKEN, PYTHONPATH: root };
    const { stdout, stderr } = await runPython(
      root,
      [join(import.meta.dirname, "sdks.py"), JSON.stringify(urls)],
      env,
    );
    const lines = stdout.trim().split("\n");
    expect(
      lines.map((line) => line.replace(/^\S+ \S+ /, "")),
      stderr,
    ).toEqual(Array(12).fill("succeeded done"));
    expect(refundsIn(root)).toHaveLength(12);
  });
});

describeInPython("the example in Python", () => {
  const example = join(repository, "example/billing");

  test("plays its conversation", async () => {
    const { stdout, stderr } = await runPython(example, ["-B", "agent.py"]);
    expect(stdout.split("\n"), stderr).toEqual([
      "credit_invoice: INVALID_ARGUMENTS",
      "credit_invoice: TOO_MUCH",
      "Approving 500 cents for outage.",
      'Sent again: {"credit_id":1}',
      "credit_invoice: succeeded",
      "Credited in all: 500 cents.",
      "",
    ]);
  });

  test("passes its generated tests and pyright", async () => {
    const root = tempProject({}, ["vitest"]);
    cpSync(example, root, { recursive: true });
    const { passed, failed } = vitest(root, [], pythonEnv());
    expect([failed, passed.length > 20]).toEqual([[], true]);
    expect(await findingsOf(join(root, "service"), "pyright")).toBe("");
    expect(await findingsOf(root, "pyright", ["agent.py"])).toBe("");
  });
});

test("the example's generated code is current", () => {
  expect(toolc(join(repository, "example/billing"), ["generate", "--check"]).stdout).toContain("up to date");
});
