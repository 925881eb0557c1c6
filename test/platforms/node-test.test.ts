import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../support/command.js";
import { writeFiles } from "../support/project.js";
import { application, succeed } from "./application.js";
import { filled, REFUND, SANDBOXES } from "./desk.js";

// Older versions of Node cannot run TypeScript.
test.skipIf(!process.features.typescript)("a plain `node --test` finds and runs the generated suite", () => {
  const root = application({
    "package.json": { type: "module", scripts: { test: "node --test" } },
    "tsconfig.json": {
      compilerOptions: { module: "nodenext", allowImportingTsExtensions: true, noEmit: true },
    },
    "contracts/refund.yaml": REFUND,
    "sandboxes/index.ts": SANDBOXES,
  });
  succeed(root, "npx", "--no", "toolc", "generate");
  const args = ["--test", "--test-reporter=tap"];
  expect(run(root, process.execPath, args)).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/not ok \d+ - succeeds, with an output/),
  });

  writeFiles(root, {
    "executors/refund.ts": filled(readFileSync(join(root, "executors/refund.ts"), "utf8")),
  });
  const output = succeed(root, process.execPath, ...args);
  expect(output).toMatch(/ ok \d+ - fails with DISPUTED, and leaves no change/);
  expect(output).toMatch(/ ok \d+ - keeps a second principal .* # SKIP the snapshot shows no record/);
  expect(output).toContain("no sandbox reached: none");
});
