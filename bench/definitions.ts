// The size of the MCP list that an imported API description makes, beside FastMCP's.
// BENCH_PYTHON names a Python that has fastmcp; without it, only toolc is measured.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { $RefParser } from "@apidevtools/json-schema-ref-parser";
import { getEncoding } from "js-tiktoken";
import { importTools } from "../generator/import/import.js";
import { type Contract, newestOf } from "../generator/ir/contract.js";
import type { Provider } from "../runtime/core/wire.js";
import { toolList } from "../runtime/values/tool-list.js";
import { loadFolder } from "../test/support/contracts.js";
import { corpus } from "../test/support/corpus.js";
import { wireOf } from "../test/support/lowering.js";
import type { ListedTool } from "./support/corpus.js";
import { inProject, write } from "./support/project.js";
import { printTable } from "./support/table.js";

const APIS = {
  Adyen: "adyen-checkout-v71.yaml",
  Box: "box.json",
  DigitalOcean: "digitalocean/DigitalOcean-public.v2.yaml",
  Discord: "discord.json",
  PayPal: "paypal-orders-v2.json",
  Slack: "slack-web-swagger2.json",
  Twilio: "twilio-api-v2010.json",
};
const LISTER = fileURLToPath(new URL("support/fastmcp_list.py", import.meta.url));
const LOCAL = { resolve: { http: false as const } };
const python = process.env.BENCH_PYTHON;

if (!corpus) {
  console.error("This benchmark needs real API descriptions: set TOOLC_CORPUS.");
  process.exit(2);
}

/** Absent for Swagger 2, which FastMCP does not read. */
async function fastMcpList(
  file: string,
  root: string,
): Promise<{ version: string; tools: ListedTool[] } | undefined> {
  if (!python) return undefined;
  const parser = new $RefParser();
  let description = await parser.bundle(file, LOCAL);
  if ("swagger" in description) return undefined;
  // It reads one file, follows references only into `components`, and refuses a description with an empty enum.
  if (parser.$refs.paths().length > 1)
    description = await $RefParser.dereference(description, {
      ...LOCAL,
      dereference: { circular: "ignore" },
    });
  const isEmptyEnum = (key: string, value: unknown): boolean =>
    key === "enum" && Array.isArray(value) && value.length === 0;
  write(
    root,
    "api.json",
    JSON.stringify(description, (key, value) => (isEmptyEnum(key, value) ? undefined : value)),
  );
  const { status, stdout, stderr, error } = spawnSync(python, [LISTER, join(root, "api.json")], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  if (status !== 0) throw error ?? new Error(`FastMCP failed on ${file}:\n${stderr.slice(-2000)}`);
  return JSON.parse(stdout);
}

const listOf = (provider: Provider, contracts: Contract[]): object[] =>
  toolList(
    provider,
    contracts.map((contract) => ({ wire: wireOf(contract, provider), write: false })),
  );
const inFull = ({ maxDefinitionBytes: _, ...contract }: Contract): Contract => contract;
const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));
const kilobytes = (value: unknown): number => Math.round(bytesOf(value) / 1000);
const tokenizer = getEncoding("o200k_base");

const lists: Record<string, string | number>[] = [];
const largest: Record<string, string | number>[] = [];
let version = "";
for (const [api, path] of Object.entries(APIS)) {
  const file = join(corpus, "openapi", path);
  await inProject(async (root) => {
    await importTools({ file, root });
    const contracts: Contract[] = (await loadFolder(root)).tools.map(newestOf);
    const ours = listOf("mcp", contracts);
    const peer = await fastMcpList(file, root);
    version = peer?.version ?? version;
    const beside = (theirs: unknown): string =>
      theirs ? `${kilobytes(theirs)} (${Math.round((100 * bytesOf(ours)) / bytesOf(theirs))}%)` : "-";
    lists.push({
      API: api,
      "Tools, toolc / FastMCP": `${ours.length} / ${peer?.tools.length ?? "-"}`,
      toolc: kilobytes(ours),
      "toolc without maxBytes": kilobytes(listOf("mcp", contracts.map(inFull))),
      FastMCP: beside(peer?.tools),
      "FastMCP without outputSchema": beside(peer?.tools.map(({ outputSchema: _, ...tool }) => tool)),
    });

    const sizes = contracts.map((contract) => bytesOf(listOf("mcp", [inFull(contract)])));
    const tool = contracts[sizes.indexOf(Math.max(...sizes))] as Contract;
    const tokens = (provider: Provider): string =>
      [inFull(tool), tool]
        .map((one) => tokenizer.encode(JSON.stringify(listOf(provider, [one]))).length)
        .join(" / ");
    largest.push({
      API: api,
      Tool: tool.name,
      MCP: tokens("mcp"),
      OpenAI: tokens("openai"),
      Anthropic: tokens("anthropic"),
    });
  });
}
printTable(`Kilobytes in the MCP list, and toolc's share of FastMCP's ${version}`.trim(), lists);
printTable("Tokens (o200k_base) in each API's largest tool, without / with definition.maxBytes", largest);
