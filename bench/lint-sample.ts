// Writes a seeded random sample of lint's findings on one half of the corpus, spread over the rules, for somebody
// to label. It holds third-party text, so it must lie outside the project.
import { writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { lint } from "../generator/lint/lint.js";
import { RULES } from "../generator/lint/rules/index.js";
import { Sources } from "../generator/load/sources.js";
import { groupBy } from "../generator/words/words.js";
import { seededRandom } from "../runtime/values/random.js";
import { corpus, corpusServers } from "../test/support/corpus.js";
import type { ListedTool } from "./support/corpus.js";
import { halfOf } from "./support/halves.js";

const SEED = 1;
const [out, half = "held-out", size = "200"] = process.argv.slice(2);
const project = new Sources(fileURLToPath(new URL("..", import.meta.url)));

if (out === undefined || !corpus || !project.isOutside(resolve(out))) {
  console.log(
    "With TOOLC_CORPUS set: npx tsx bench/lint-sample.ts <file outside the project> [held-out | tuning] [size]",
  );
  // `npm run bench` runs every file here, and asks for no sample.
  process.exit(out === undefined ? 0 : 2);
}

const findings = [];
for (const { name: server, path, tools } of corpusServers().filter(({ name }) => halfOf(name) === half)) {
  const { diagnostics } = await lint({ root: dirname(path), paths: [basename(path)] });
  for (const { code: rule, message, remedy, line, tools: names } of diagnostics.filter(({ code }) =>
    RULES.has(code),
  )) {
    const definitionOf = (name: string): ListedTool => tools.find((tool: ListedTool) => tool.name === name);
    // A finding about the whole list needs all of it; one that is repeated in other tools, only the first.
    const shown = RULES.get(rule)?.ofSet ? tools : names.slice(0, 2).map(definitionOf);
    const toolNames = tools.map((tool: ListedTool) => tool.name);
    findings.push({ rule, message, remedy, server, line, tools: shown, toolNames });
  }
}

// Each rule in turn gives its next finding, in a shuffled order, until the sample is full.
const random = seededRandom(SEED);
const shuffled = findings
  .map((finding) => ({ finding, order: random.fraction() }))
  .sort((a, b) => a.order - b.order);
const byRule = groupBy(shuffled, ({ finding }) => finding.rule);
const sample = [...byRule.values()]
  .flatMap((group) => group.map((entry, turn) => ({ ...entry, turn })))
  .sort((a, b) => a.turn - b.turn || a.order - b.order)
  .slice(0, Number(size));
writeFileSync(
  out,
  sample.map(({ finding }, index) => `${JSON.stringify({ id: index + 1, ...finding })}\n`).join(""),
);
console.log(`Wrote ${sample.length} of ${findings.length} findings, from ${byRule.size} rules, to ${out}.`);
