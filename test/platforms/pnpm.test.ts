import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { readFiles, tempDirectory, writeFiles } from "../support/project.js";
import { succeed } from "./application.js";
import { filled, OUTCOME, program, REFUND } from "./desk.js";

test("contracts in one pnpm package serve executors in another", () => {
  const root = tempDirectory();
  const toolc = `file:${inject("tarball")}`;
  writeFiles(root, {
    "package.json": {
      devDependencies: { toolc, typescript: "6.0.3", "@types/node": "22.20.8", tsx: "4.23.18" },
    },
    "pnpm-workspace.yaml": { packages: ["packages/*"] },
    "tsconfig.json": {
      compilerOptions: {
        module: "nodenext",
        strict: true,
        types: ["node"],
        noEmit: true,
        skipLibCheck: true,
      },
    },
    "toolc.yaml": {
      contracts: "packages/contracts/contracts",
      generated: "packages/contracts/generated",
      generatedPackage: "@acme/contracts",
      executors: "packages/api/executors",
    },
    "packages/contracts/package.json": {
      name: "@acme/contracts",
      type: "module",
      exports: "./generated/index.ts",
      dependencies: { toolc },
    },
    "packages/contracts/contracts/refund.yaml": REFUND,
    "packages/api/package.json": {
      name: "@acme/api",
      type: "module",
      dependencies: { toolc, "@acme/contracts": "workspace:*" },
    },
    "packages/api/tsconfig.json": { extends: "../../tsconfig.json" },
    "packages/api/main.ts": `${program("@acme/contracts", "./executors/index.js")}\nconsole.log(await refundTwice());`,
  });
  const registry = succeed(root, "npm", "config", "get", "registry").trim();
  succeed(
    root,
    "npx",
    "--yes",
    "--prefer-offline",
    "pnpm@10.34.11",
    "install",
    "--prefer-offline",
    "--registry",
    registry,
  );
  const bin = (name) => join(root, "node_modules/.bin", name);
  succeed(root, bin("toolc"), "generate");

  const api = join(root, "packages/api");
  const executors = readFiles(join(api, "executors"));
  expect(Object.values(executors).join()).not.toContain("../");
  writeFiles(api, { "executors/refund.ts": filled(executors["refund.ts"]) });
  succeed(api, bin("tsc"));
  expect(succeed(api, bin("tsx"), "main.ts")).toBe(`${OUTCOME}\n`);

  // The contracts' package can also compile itself, and leave the executors alone.
  const contracts = join(root, "packages/contracts");
  writeFiles(contracts, { "toolc.yaml": { executors: false } });
  succeed(contracts, bin("toolc"), "generate");
  expect(Object.keys(readFiles(contracts)).filter((path) => path.startsWith("executors"))).toEqual([]);
  expect(succeed(api, bin("tsx"), "main.ts")).toBe(`${OUTCOME}\n`);
});
