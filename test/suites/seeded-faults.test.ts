import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { repository, tempProject, writeFiles } from "../support/project.js";
import { FAULTS } from "./faults.js";
import { vitest } from "./vitest.js";

const read = (path) => readFileSync(join(repository, path), "utf8");
let result = { failed: [], skipped: [], output: "" };

// One run of vitest, with a copy of the example's generated test file for each fault, and one for none.
beforeAll(() => {
  const root = tempProject({}, [
    "vitest",
    ...(process.versions.node.startsWith("20.") ? ["@photostructure/sqlite"] : []),
  ]);
  for (const path of ["generated", "executors", "sandboxes", "example/shop", "runtime/ledger/open-sqlite.ts"])
    cpSync(join(repository, path), join(root, path), { recursive: true });
  for (const [index, [fault, tool, [from, to], promise]] of FAULTS.entries()) {
    const source = read(`executors/${tool}.ts`);
    const faulty = source.replace(from, to);
    if (faulty === source) throw new Error(`The edit for "${fault}" no longer applies.`);
    writeFiles(root, {
      [`executors/fault${index}.ts`]: faulty,
      // Only the faulty tool's tests are kept, and of those only the one that must fail is run.
      [`fault${index}/generated/contracts.test.ts`]: read("generated/contracts.test.ts")
        .replace(new RegExp(`^describe\\("(?!${tool}").*promisesOf.*`, "gm"), "")
        .replace(
          "function promise([title, check]) {",
          (line) => `${line} if (!title.includes(${JSON.stringify(promise)})) return;`,
        ),
      [`fault${index}/generated/index.ts`]: 'export * from "../../generated/index.js";',
      [`fault${index}/sandboxes.ts`]: `
        import { executors as sound } from "../executors/index.js";
        import * as faulty from "../executors/fault${index}.js";
        export { sandboxes } from "../sandboxes/index.js";
        export const executors = { ...sound, ${tool}: Object.values(faulty)[0] };`,
    });
  }
  result = vitest(root, ["--no-isolate", "--maxWorkers=1"]);
});

it("passes the example as it is, with every tool run and every error reached", () => {
  expect(result.failed.filter(({ file }) => !/fault\d/.test(file))).toEqual([]);
  expect(result.output).toContain(
    "whose executors were not run: none\n  Declared errors that no sandbox reached: none",
  );
});

it.each(FAULTS.map((fault, index) => [...fault, index]))(
  "catches %s",
  (_fault, tool, _edit, promise, index) => {
    const failed = result.failed.filter(({ file }) => file.includes(`/fault${index}/`));
    expect(failed.map(({ name }) => name)).toContainEqual(
      expect.stringMatching(new RegExp(`^${tool} > .*${promise}`)),
    );
    for (const { message } of failed) expect(message).toContain("TOOLC_SEED=1");
  },
);

it("names the invariant that a fault breaks", () => {
  const messages = result.failed.map(({ message }) => message).join("\n");
  expect(messages).toContain('"no doubled effect" is broken. create_ticket took effect a second time');
  expect(messages).toContain('"no leaked secret" is broken. The sensitive note of refund_payment');
});
