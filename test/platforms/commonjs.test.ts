import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { run } from "../support/command.js";
import { writeFiles } from "../support/project.js";
import { application, succeed } from "./application.js";
import { filled, OUTCOME, program, REFUND, SANDBOXES, TYPESCRIPT } from "./desk.js";

let root = "";
const node = (...args) => succeed(root, process.execPath, ...args);

beforeAll(() => {
  root = application(
    {
      "package.json": { jest: { preset: "ts-jest", testMatch: ["**/*.test.ts"] } },
      "contracts/refund.yaml": REFUND,
      "sandboxes/index.ts": SANDBOXES,
      "app.ts": program("./generated/index", "./executors/index"),
      "main.ts": 'import { refundTwice } from "./app";\nvoid refundTwice().then(console.log);',
      "app.test.ts": `
        import { expect, test } from "@jest/globals";
        import { refundTwice } from "./app";
        test("refunds once", async () => expect(await refundTwice()).toBe("${OUTCOME}"));`,
    },
    [...TYPESCRIPT, "typescript-5@npm:typescript@5.9.3", "jest@30.5.2", "ts-jest@29.4.16"],
  );
});

function generateFor(options) {
  const compilerOptions = {
    target: "es2022",
    strict: true,
    types: ["node"],
    outDir: "out",
    rootDir: ".",
    ...options,
  };
  writeFiles(root, { "tsconfig.json": { compilerOptions, exclude: ["app.test.ts", "out"] } });
  rmSync(join(root, "executors"), { recursive: true, force: true });
  succeed(root, "npx", "--no", "toolc", "generate");
  const stub = readFileSync(join(root, "executors/refund.ts"), "utf8");
  writeFiles(root, { "executors/refund.ts": filled(stub) });
  return stub;
}

function jest(...args) {
  const { stdout, stderr } = run(root, process.execPath, [
    "node_modules/jest/bin/jest.js",
    "-i",
    "--json",
    "--outputFile=report.json",
    ...args,
  ]);
  const report = JSON.parse(readFileSync(join(root, "report.json"), "utf8"));
  const tests = report.testResults.flatMap(({ assertionResults }) => assertionResults);
  const having = (wanted) => tests.filter(({ status }) => status === wanted).map(({ fullName }) => fullName);
  return {
    success: report.success,
    passed: having("passed"),
    failed: having("failed"),
    output: stdout + stderr,
  };
}

// The first has the old resolution, which knows no `exports`, and checks the package's own declarations too.
test.each([
  ["typescript-5", { module: "commonjs" }],
  ["typescript-5", { module: "node16", skipLibCheck: true }],
  ["typescript", { module: "CommonJS", skipLibCheck: true }],
])("%s with %j compiles it, and Node runs it", (compiler, options) => {
  generateFor(options);
  node(`node_modules/${compiler}/bin/tsc`);
  expect(node("out/main.js")).toBe(`${OUTCOME}\n`);
});

test("`require` and `import` get one copy of the runtime", () => {
  const script =
    'import("toolc/runtime").then((m) => console.log(String(m.createGateway === require("toolc/runtime").createGateway)))';
  expect(node("-e", script)).toBe("true\n");
});

describe("jest, with no flag", () => {
  test.each([{ module: "commonjs" }, { module: "nodenext", isolatedModules: true }])(
    "runs the generated suite and a gateway on SQLite, with %j",
    (options) => {
      generateFor({ ...options, skipLibCheck: true });
      const { success, passed, output } = jest();
      expect(success, output).toBe(true);
      expect(passed).toContain("refunds once");
      expect(passed).toContain("refund keeps its promises in its sandbox");
      expect(output).toContain("whose executors were not run: none");
      expect(output).toContain("no sandbox reached: none");
    },
  );

  test("names the promise that an executor breaks", () => {
    const stub = generateFor({ module: "commonjs", isolatedModules: true });
    const early = stub.replace("throw", "(_ctx.context as string[]).push('early');\nthrow");
    writeFiles(root, { "executors/refund.ts": filled(early) });
    const { failed, output } = jest("generated", "-t", "sandbox");
    expect(failed).toEqual(["refund keeps its promises in its sandbox"]);
    expect(output).toContain("refund > fails with DISPUTED, and leaves no change: ");
  });
});
