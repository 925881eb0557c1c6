// Prints lint's findings a tool on a corpus, and writes a seeded sample of them for a judge to label. The sample
// holds third-party text, so it must lie outside the project.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { importTools } from "../generator/import/import.js";
import { shownAs } from "../generator/lint/cost.js";
import { lint } from "../generator/lint/lint.js";
import type { Target } from "../generator/lint/model.js";
import type { LintDiagnostic } from "../generator/lint/run.js";
import { openTargets } from "../generator/lint/targets.js";
import { Sources } from "../generator/load/sources.js";
import { groupBy } from "../generator/words/words.js";
import { shuffled } from "../runtime/testing/suite/subject.js";
import { seededRandom } from "../runtime/values/random.js";
import { printTable } from "./support/table.js";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    size: { type: "string", default: "200" },
    seed: { type: "string", default: "1" },
    without: { type: "string", multiple: true, default: [] },
  },
});
const [corpus, out] = positionals.map((path) => resolve(path));
if (!corpus || !out || !new Sources(fileURLToPath(new URL("..", import.meta.url))).isOutside(out)) {
  console.log(
    "npx tsx bench/lint-sample.ts <corpus> <file outside the project> [--size n] [--seed n] [--without rule]",
  );
  // `npm run bench` runs every file here, and asks for no sample.
  process.exit(corpus === undefined ? 0 : 2);
}

/** A project or a list, with what lint found in it. */
interface Linted {
  name: string;
  root: string;
  paths: string[];
  tools: number;
  findings: LintDiagnostic[];
}

const scratch = mkdtempSync(join(tmpdir(), "toolc-sample-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

async function linted(name: string, root: string, paths: string[] = []): Promise<Linted> {
  const { tools, diagnostics } = await lint({ root, paths });
  return { name, root, paths, tools, findings: diagnostics.filter(({ tools }) => tools.length > 0) };
}

/** An entry of the folder is a file, or a folder with the root of a description at its top. */
async function importEach(folder: string): Promise<Linted[]> {
  const all: Linted[] = [];
  for (const name of existsSync(folder) ? readdirSync(folder).sort() : []) {
    const path = join(folder, name);
    const files = statSync(path).isDirectory() ? readdirSync(path).map((file) => join(path, file)) : [path];
    const file = files.find(
      (one) =>
        /\.(json|ya?ml)$/.test(one) &&
        (one === path || /^\W*(openapi|swagger)"?:/m.test(readFileSync(one, "utf8"))),
    );
    const root = mkdtempSync(join(scratch, "project-"));
    const { written = [] } = file ? await importTools({ root, file }) : {};
    if (written.length > 0) all.push(await linted(name, root));
    else console.error(`Nothing was imported from ${path}.`);
  }
  return all;
}

async function listEach(questions: string): Promise<Linted[]> {
  const rows = readFileSync(questions, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const distinct = groupBy(rows, ({ tools }) =>
    tools
      .map((tool: unknown) => JSON.stringify(tool))
      .sort()
      .join(),
  );
  const all: Linted[] = [];
  for (const [{ id, tools }] of distinct.values()) {
    const file = `${all.length}.json`;
    writeFileSync(join(scratch, file), JSON.stringify({ tools }, null, 2));
    if (tools.length > 0) all.push(await linted(id, scratch, [file]));
  }
  return all;
}

const apis = await importEach(join(corpus, "openapi"));
const questions = await listEach(join(corpus, "questions.jsonl"));
const sources = { "API descriptions": apis, questions, toolsets: await importEach(join(corpus, "toolsets")) };
const findingsOf = (all: Linted[]): LintDiagnostic[] => all.flatMap(({ findings }) => findings);

printTable(
  "Findings under the default preset",
  Object.entries(sources).map(([source, all]) => {
    const tools = all.reduce((sum, { tools }) => sum + tools, 0);
    const { length } = findingsOf(all);
    return {
      Source: source,
      Sets: all.length,
      Tools: tools,
      Findings: length,
      "A tool": (length / tools).toFixed(2),
    };
  }),
);
printTable(
  "By rule",
  [...groupBy(findingsOf(Object.values(sources).flat()), ({ code }) => code)]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([rule]) => ({
      Rule: rule,
      ...Object.fromEntries(
        Object.entries(sources).map(([source, all]) => [
          source,
          findingsOf(all).filter(({ code }) => code === rule).length,
        ]),
      ),
    })),
);

const random = seededRandom(Number(values.seed));

/** Findings that say the same of the same field are one. They are drawn before they are merged, so a rule
 * comes up as often as it fires. */
function drawn(all: Linted[]): { from: Linted; finding: LintDiagnostic }[] {
  const entries = all.flatMap((from) => from.findings.map((finding) => ({ from, finding })));
  const distinct = groupBy(shuffled(entries, random), ({ finding: { code, tools, message, remedy } }) =>
    [code, message.replace(`${tools[0]}: `, ""), remedy].join("\n"),
  );
  return [...distinct.values()]
    .flatMap((group) => group.slice(0, 1))
    .filter(({ finding }) => !values.without.includes(finding.code));
}

const half = Number(values.size) / 2;
const sample = [apis, questions].flatMap((all) => drawn(all).slice(0, half));
const lines: string[] = [];
for (const [from, own] of groupBy(sample, ({ from }) => from)) {
  const [{ set, listed }] = openTargets(from.root, from.paths) as [Target];
  for (const { finding } of own) {
    const { code: rule, message, remedy, field, sourceLine, tools } = finding;
    const definitions = set.tools
      .filter(({ name }) => tools.slice(0, 2).includes(name))
      .map((tool) => {
        // Whole, and not cut to a size for the wire, so that the judge reads what lint read.
        const whole = { ...tool, contract: { ...tool.contract, maxDefinitionBytes: undefined } };
        const { description, schema } = shownAs(whole, set).wire.mcp ?? {};
        const { idempotency } = tool.contract.policy;
        const returns = tool.outputs.filter(({ depth }) => depth <= 2).map(({ path }) => path);
        return (
          listed?.get(tool.name)?.entry ?? {
            name: tool.name,
            description,
            idempotency,
            inputSchema: schema,
            returns,
          }
        );
      });
    const where = { source: listed ? "questions" : "api", set: from.name, field, sourceLine };
    const row = { rule, message, remedy, ...where, tools: definitions, toolNames: [...set.names] };
    lines.push(`${JSON.stringify({ id: lines.length + 1, ...row })}\n`);
  }
}
writeFileSync(out, lines.join(""));
console.log(`Wrote ${lines.length} findings to ${out}.`);
