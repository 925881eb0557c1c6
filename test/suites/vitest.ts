import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run, toolc } from "../support/command.js";
import { repository, tempProject } from "../support/project.js";

/** A user's project with vitest installed, after `toolc generate`. */
export function generatedProject(files) {
  const root = tempProject(files, ["vitest"]);
  const { status, stdout, stderr } = toolc(root, ["generate"]);
  if (status !== 0) throw new Error(stdout + stderr);
  return { root, generated: stdout };
}

export const contractFiles = (contracts) =>
  Object.fromEntries(contracts.map((entry) => [`contracts/${entry.name}/v${entry.version}.yaml`, entry]));

/** A plain `vitest run`, with no config. Each test has its `file`, `name`, `status` and `message`. */
export function vitest(root, args = [], env = {}) {
  const program = join(repository, "node_modules/vitest/vitest.mjs");
  const options = ["run", "--reporter=json", "--outputFile=report.json", ...args];
  const { status, stdout, stderr } = run(root, process.execPath, [program, ...options], {
    TOOLC_SEED: "",
    ...env,
  });
  const { testResults } = JSON.parse(readFileSync(join(root, "report.json"), "utf8"));
  const tests = testResults.flatMap(({ name: file, message, assertionResults }) => [
    ...(message ? [{ file, name: "the file", status: "failed", message }] : []),
    ...assertionResults.map(({ ancestorTitles, title, status, failureMessages }) => ({
      file,
      name: [...ancestorTitles, title].join(" > "),
      status,
      message: failureMessages.join("\n"),
    })),
  ]);
  const having = (wanted) => tests.filter((test) => test.status === wanted);
  const names = (wanted) => having(wanted).map(({ name }) => name);
  return {
    status,
    output: stdout + stderr,
    failed: having("failed"),
    passed: names("passed"),
    skipped: names("skipped"),
  };
}
