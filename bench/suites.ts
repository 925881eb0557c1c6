// Whole `vitest run` processes with no config: one test that does nothing, and the generated tests of real tools,
// whose sandboxes are stubs.
import { join } from "node:path";
import { realTools } from "./support/corpus.js";
import { CLI, measureProcess, NODE_MAJOR } from "./support/process.js";
import { importTools, inProject, link, REPOSITORY, write } from "./support/project.js";
import { median, printTable } from "./support/table.js";

const SIZES = (process.env.BENCH_SIZES ?? "10,100,1000").split(",").map(Number);
const RUNS = Number(process.env.BENCH_RUNS ?? 5);
const VITEST = join(REPOSITORY, "node_modules/vitest");

function measure(prepare: (root: string) => void): Promise<{ seconds: number; tests: string }> {
  return inProject((root) => {
    link(root, "vitest", VITEST);
    prepare(root);
    // The first run fills the disk's cache.
    const [first, ...runs] = Array.from({ length: RUNS + 1 }, () =>
      measureProcess(root, [join(VITEST, "vitest.mjs"), "run", "--no-color"]),
    );
    return {
      seconds: median(runs.map(({ seconds }) => seconds)),
      tests: /Tests .*\((\d+)\)/.exec(first?.stdout ?? "")?.[1] ?? "",
    };
  });
}

const empty = await measure((root) =>
  write(root, "empty.test.ts", 'import { test } from "vitest";\ntest("nothing", () => {});\n'),
);
const rows = [
  { Tools: 0, Tests: empty.tests, Seconds: empty.seconds.toFixed(2), "Times the empty run": "1.0" },
];
for (const size of SIZES) {
  const { seconds, tests } = await measure((root) => {
    importTools(root, realTools(size));
    measureProcess(root, [CLI, "generate"]);
  });
  rows.push({
    Tools: size,
    Tests: tests,
    Seconds: seconds.toFixed(2),
    "Times the empty run": (seconds / empty.seconds).toFixed(1),
  });
}
printTable(`The generated contract tests, Node ${NODE_MAJOR}`, rows);
