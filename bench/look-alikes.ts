// How often `breaking` takes a tool of a real API for another, and how often it finds a rename without `formerly`.
import { basename } from "node:path";
import { findLookAlikes } from "../generator/breaking/look-alikes.js";
import { openProject } from "../generator/compile/project.js";
import { type Contract, newestOf } from "../generator/ir/contract.js";
import type { Property } from "../runtime/core/schema.js";
import { seededRandom } from "../runtime/values/random.js";
import { corpusDescriptions } from "../test/import/openapi/descriptions.js";
import { corpus } from "../test/support/corpus.js";
import { CLI, measureProcess } from "./support/process.js";
import { inProject } from "./support/project.js";
import { printTable } from "./support/table.js";

if (!corpus) {
  console.error("This benchmark needs real descriptions: set TOOLC_CORPUS.");
  process.exit(2);
}

/** The most tools of one API that are tried in each case. */
const SAMPLE = 40;
const random = seededRandom(1);

/** The added tool, and the removed one if there is any. */
type Case = (tool: Contract, other: Contract) => [added: Contract, removed?: Contract];

/** In a file of its own, with one word of its name replaced. */
function renamed(tool: Contract): Contract {
  const name = tool.name.split("_");
  name[random.integer(0, name.length - 1)] = "other";
  return { ...tool, name: name.join("_"), file: "contracts/new.yaml" };
}

/** With every second word of its purpose replaced. */
function reworded(tool: Contract): Contract {
  const words = tool.purpose.split(" ").map((word, index) => (index % 2 === 0 ? word : "else"));
  return { ...tool, purpose: `${words.join(" ")} More.` };
}

/** With one more field. */
function reshaped(tool: Contract): Contract {
  const { root } = tool.input;
  if (root.kind !== "object") return tool;
  const properties = [...root.properties, { name: "added", schema: { kind: "string" } } as Property];
  return { ...tool, input: { ...tool.input, root: { ...root, properties } } };
}

const CASES: Record<string, Case> = {
  "Wrong: added": (tool) => [tool],
  "Wrong: one added, one removed": (tool, other) => [tool, other],
  "Found: renamed": (tool) => [renamed(tool), tool],
  "Found: and reworded": (tool) => [reworded(renamed(tool)), tool],
  "Found: and a field more": (tool) => [reshaped(reworded(renamed(tool))), tool],
};

function measure(apis: Contract[][]): Record<string, string> {
  const rates = Object.entries(CASES).map(([title, make]) => {
    const outcomes = apis.flatMap((tools) => {
      const step = Math.ceil(tools.length / SAMPLE);
      return tools.flatMap((tool, index) => {
        if (index % step !== 0) return [];
        const other = tools[(index + random.integer(1, tools.length - 1)) % tools.length];
        const [added, removed] = make(tool, other as Contract);
        const staying = tools.filter((one) => one !== tool && one !== removed);
        const found = findLookAlikes(
          [{ name: added.name, versions: [added] }],
          removed ? [removed] : [],
          staying,
        );
        return found.some(({ released }) => !removed || released === removed);
      });
    });
    return [title, `${outcomes.filter(Boolean).length} of ${outcomes.length}`];
  });
  return Object.fromEntries(rates);
}

const apis: Contract[][] = [];
for (const file of corpusDescriptions() as string[]) {
  await inProject(async (root) => {
    measureProcess(root, [CLI, "import", file]);
    apis.push(openProject({ root }).tools.map(newestOf));
    console.error(`${basename(file)}: ${apis.at(-1)?.length} tools`);
  });
}
const withExecutor = (tool: Contract): Contract => ({
  ...tool,
  policy: { ...tool.policy, backend: undefined },
});
// Tools that are next to each other by name act on the same things, and few others show which words are common.
const small = apis.flatMap((tools) =>
  tools.flatMap((_, index) =>
    index % 50 === 0 && index + 1 < tools.length ? [tools.slice(index, index + 8)] : [],
  ),
);
printTable("Look-alikes", [
  { Tools: "As imported", ...measure(apis) },
  { Tools: "Without backends", ...measure(apis.map((tools) => tools.map(withExecutor))) },
  { Tools: "8 neighbours, as imported", ...measure(small) },
  { Tools: "8 neighbours, without backends", ...measure(small.map((tools) => tools.map(withExecutor))) },
]);
