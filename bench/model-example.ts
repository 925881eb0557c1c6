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

const STREAMED = 6;
const PURPOSE = /^purpose:.*/m;

/** Two tools that only their purposes tell apart, each with its cases. */
const HELP_DESK = {
  search_wiki: {
    purpose: "Search the staff policies: holidays, sick leave, expenses and pay.",
    asks: [
      "Find out how many holidays I get.",
      "Look up the rules for sick leave.",
      "Find how I claim travel expenses.",
      "Search for when we get our pay.",
      "Look up whether I can carry holidays over.",
      "Find the limit on meal expenses.",
      "Search for the policy on parental leave.",
      "Look up how overtime is paid.",
    ],
  },
  search_docs: {
    purpose: "Search the API reference: endpoints, tokens, webhooks and error codes.",
    asks: [
      "Find out which endpoint lists invoices.",
      "Look up how to refresh a token.",
      "Find how webhooks are signed.",
      "Search for what error code 429 means.",
      "Look up the endpoint that deletes a user.",
      "Find how long an API token lasts.",
      "Search for how webhooks are retried.",
      "Look up the API's error code for a bad request.",
    ],
  },
};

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
  return calls.map(({ tool, error }) => ({ tool, code: error?.code }));
}

function writeHelpDesk(root: string): string {
  const input = "{ type: object, required: [query], properties: { query: { type: string } } }";
  for (const [name, { purpose, asks }] of Object.entries(HELP_DESK)) {
    const contract = `name: ${name}\nversion: 1\npurpose: "${purpose}"\nidempotency: read_only\ninput: ${input}\n`;
    write(root, `contracts/${name}/v1.yaml`, contract);
    write(root, `evals/${name}.yaml`, JSON.stringify(asks.map((ask) => ({ ask, expect: name }))));
  }
  return root;
}

/** The project against a copy of itself: as it is, and with these two tools' purposes swapped. */
function swapPurposes(root: string, names: string[]) {
  return inProject(async (released) => {
    cpSync(join(root, "contracts"), join(released, "contracts"), { recursive: true });
    const compared = async (change: string) => {
      const { ok, cases, comparison } = await runCases(root, "openai-chat", released);
      const { before, now, won, lost, p } = comparison;
      return { change, cases, before, now, won, lost, p: p.toFixed(3), verdict: ok ? "passes" : "fails" };
    };
    const unchanged = await compared("None");
    const paths = names.map((name) => `contracts/${name}/v1.yaml`);
    const texts = paths.map((path) => readFileSync(join(root, path), "utf8"));
    for (const [index, path] of paths.entries())
      write(root, path, texts[index].replace(PURPOSE, PURPOSE.exec(texts[1 - index])[0]));
    return [unchanged, await compared(`${names.join(" and ")} swapped`)];
  });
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

  printTable(
    "eval --against",
    [
      await swapPurposes(root, ["get_order", "search_orders"]),
      await inProject((desk) => swapPurposes(writeHelpDesk(desk), Object.keys(HELP_DESK))),
    ].flat(),
  );
});
