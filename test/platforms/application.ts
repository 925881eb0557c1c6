import { expect, inject } from "vitest";
import { run } from "../support/command.js";
import { tempDirectory, writeFiles } from "../support/project.js";

export function succeed(cwd, program, ...args) {
  const { status, stdout, stderr } = run(cwd, program, args);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

/** A folder with these files, in which the packed package and `packages` are installed. */
export function application(files, packages = []) {
  const root = tempDirectory();
  writeFiles(root, { "package.json": { type: "module" }, ...files });
  succeed(
    root,
    "npm",
    "install",
    "--prefer-offline",
    "--no-audit",
    "--no-fund",
    inject("tarball"),
    ...packages,
  );
  return root;
}
