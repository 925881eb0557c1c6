// The shop example on a real model, named as for model.ts: its cases on each endpoint, the same calls whole and
// streamed, and `eval --against` with no change and with two purposes swapped.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { evaluate, formatText } from "../dist/index.js";
import { createGateway, memoryLedger } from "../dist/runtime.js";
import { executors } from "../executors/index.js";
import { tools } from "../generated/index.js";
import { ask, modelServer, PROTOCOLS, type Protocol } from "./support/model-loops.js";
import { inProject, REPOSITORY, write } from "./support/project.js";
import { printTable } from "./support/table.js";

const SWAPPED = ["get_order", "search_orders"];
const STREAMED = 6;
const PURPOSE = /^purpose:.*/m;

const server = modelServer();

async function runCases(root: string, provider: Protocol, against?: string) {
  const { ok, report, diagnostics } = await evaluate({
    ...{ root, provider, against, model: server.model, concurrency: 1, params: { temperature: 0 } },
    baseUrl: provider === "anthropic" ? server.url : `${server.url}/v1`,
    cache: join(REPOSITORY, "bench/node_modules/.cache/example-answers"),
  });
  if (!report) throw new Error(formatText(diagnostics));
  return { ok, ...report };
}

/** The calls of the model's first answer, as the gateway read them. None runs. */
async function firstCalls(provider: Protocol, content: string, stream: boolean) {
  const gateway = createGateway({ tools, executors, authorize: () => "deny", ledger: memoryLedger() });
  const task = await gateway.task({ provider, conversation: "c", id: "t", principal: { id: "u" } });
  const answer = await ask(server, provider, [{ role: "user", content }], { stream, ...task.request });
  const { calls } = await task.handle(answer);
  return calls.map(({ tool, input, error }) => ({ tool, input, code: error?.code }));
}

await inProject(async (root) => {
  for (const folder of ["contracts", "evals"])
    cpSync(join(REPOSITORY, folder), join(root, folder), { recursive: true });

  const endpoints = [];
  for (const provider of PROTOCOLS) {
    const { cases, passed, rates, unanswered, results } = await runCases(root, provider);
    let alike = 0;
    for (const { ask } of results.slice(0, STREAMED))
      if (isDeepStrictEqual(await firstCalls(provider, ask, false), await firstCalls(provider, ask, true)))
        alike++;
    const streamed = `${alike} of ${STREAMED}`;
    endpoints.push({ provider, cases, passed, "right tool": rates.rightTool.count, unanswered, streamed });
  }
  printTable(`The example's cases on ${server.model}`, endpoints);

  const compared = async (change: string) => {
    const { ok, comparison } = await runCases(root, "openai-chat", REPOSITORY);
    const { before, now, won, lost, p } = comparison;
    return { change, before, now, won, lost, p: p.toFixed(3), verdict: ok ? "passes" : "fails" };
  };
  const unchanged = await compared("None");
  const paths = SWAPPED.map((name) => `contracts/${name}/v1.yaml`);
  const texts = paths.map((path) => readFileSync(join(root, path), "utf8"));
  for (const [index, path] of paths.entries())
    write(root, path, texts[index].replace(PURPOSE, PURPOSE.exec(texts[1 - index])[0]));
  printTable("eval --against", [
    unchanged,
    await compared(`The purposes of ${SWAPPED.join(" and ")} swapped`),
  ]);
});
