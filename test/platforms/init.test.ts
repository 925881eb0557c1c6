import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { run } from "../support/command.js";
import { tempDirectory } from "../support/project.js";
import { succeed } from "./application.js";

test("one command leads from an empty folder to a checked call", () => {
  const root = tempDirectory();
  const args = ["--yes", "--prefer-offline", "--package", inject("tarball"), "toolc", "init"];
  const { status, stdout, stderr } = run(root, "npx", args);
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toContain('get_order(ord_1042): {"status":"shipped","total_cents":4500}');
  expect(stdout).toMatch(/get_order\(1042\): .*INVALID_ARGUMENTS/);
  expect(existsSync(join(root, "ledger.db"))).toBe(true);

  expect(succeed(root, "npm", "start")).toContain('"shipped"');
  succeed(root, "npm", "run", "generate", "--", "--check");
  succeed(root, "npm", "run", "typecheck");
  expect(succeed(root, "npm", "test")).toContain("Contract tests, seed");
});
