// `toolc docs` as a whole process, then its page in Chromium: from each action until the page is laid out.
import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromiumPath, launchChromium } from "../test/catalogue/chromium.js";
import { largeProject } from "../test/catalogue/large-project.js";
import { realTools } from "./support/corpus.js";
import { CLI, measureProcess, medianUsage, usageColumns } from "./support/process.js";
import { importTools, inProject, write } from "./support/project.js";
import { median, printTable } from "./support/table.js";

const SIZES = (process.env.BENCH_SIZES ?? "10,100,1000").split(",").map(Number);
const RUNS = Number(process.env.BENCH_RUNS ?? 5);

const PROJECTS: Record<string, (root: string, size: number) => void> = {
  real: (root, size) => importTools(root, realTools(size)),
  linked(root, size) {
    for (const [path, contract] of Object.entries(largeProject(size)))
      write(root, path, JSON.stringify(contract, null, 2));
  },
};

const type = (text: string): string =>
  `Object.assign(document.querySelector("#search"), { value: "${text}" }).dispatchEvent(new Event("input"))`;
const click = (selector: string): string => `document.querySelector("${selector}").click()`;

const ACTIONS = {
  "First key, ms": type("e"),
  "Next key, ms": type("et"),
  "Open a tool, ms": click("#list a"),
  "Graph, ms": click("[data-page=graph]"),
};

if (!chromiumPath) {
  console.error("This benchmark needs Chromium, on the PATH or in TOOLC_CHROMIUM.");
  process.exit(2);
}
const browser = await launchChromium();

async function timePage(file: string): Promise<number[]> {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(file).href);
  const times: number[] = [await page.evaluate(`performance.getEntriesByType("navigation")[0].domComplete`)];
  for (const action of Object.values(ACTIONS)) {
    const timed = `const start = performance.now(); ${action}; document.body.offsetHeight; performance.now() - start`;
    times.push(await page.evaluate(`{ ${timed} }`));
  }
  await page.close();
  return times;
}

const rows: Record<string, string | number>[] = [];
for (const [kind, prepare] of Object.entries(PROJECTS)) {
  for (const size of SIZES) {
    await inProject(async (root) => {
      prepare(root, size);
      const file = join(root, "catalogue.html");
      const usage = medianUsage(Array.from({ length: RUNS }, () => measureProcess(root, [CLI, "docs"])));
      const runs: number[][] = [];
      while (runs.length < RUNS) runs.push(await timePage(file));
      const times = ["Load, ms", ...Object.keys(ACTIONS)].map((name, index) => [
        name,
        Math.round(median(runs.map((run) => run[index] as number))),
      ]);
      rows.push({
        Tools: `${size} ${kind}`,
        ...usageColumns(usage),
        "Page MB": (statSync(file).size / 2 ** 20).toFixed(2),
        ...Object.fromEntries(times),
      });
    });
  }
}
await browser.close();
printTable(`toolc docs, median of ${RUNS}`, rows);
