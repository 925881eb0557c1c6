import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sandboxes } from "toolc/testing";
import type { Context } from "../executors/context.js";
import type { Tools } from "../generated/index.js";

/** Every tool gets a small project of its own, in a temporary folder. */
const project = {
  setUp(): Context {
    const root = mkdtempSync(join(tmpdir(), "assistant-"));
    mkdirSync(join(root, "src"));
    writeFileSync(join(root, "src/sum.js"), "export const sum = (a, b) => a + b;\n");
    writeFileSync(join(root, "package.json"), JSON.stringify({ scripts: { build: "echo built > out.txt" } }));
    return { root };
  },
  snapshot: ({ root }: Context): unknown =>
    readdirSync(root, { recursive: true, encoding: "utf8" })
      .sort()
      .map((path) => [path, statSync(join(root, path)).isFile() && readFileSync(join(root, path), "utf8")]),
  tearDown: ({ root }: Context): void => rmSync(root, { recursive: true, force: true }),
  // The assistant has one user, and works on one thing at a time.
  isolated: false,
  concurrent: false,
};

export const sandboxes: Sandboxes<Tools, Context> = {
  read_file: {
    ...project,
    succeeds: [{ input: { path: "src/sum.js" } }],
    fails: { NO_SUCH_FILE: { input: { path: "src" } } },
  },
  run_script: { ...project, succeeds: [{ input: { script: "build" }, output: { exit_code: 0 } }] },
  run_shell: {
    ...project,
    // A folder does not confine a shell, so no command is made up.
    fixed: ["command"],
    succeeds: [{ input: { command: "sleep 0.3; echo done" }, output: { log: "done\n" } }],
  },
  // It needs Chromium.
  take_screenshot: { todo: true },
  write_file: {
    ...project,
    succeeds: [{ input: { path: "src/new.js", text: "export {};\n" } }],
    fails: {
      NO_SUCH_FOLDER: { input: { path: "lib/new.js", text: "" } },
      NOT_A_FILE: { input: { path: "src", text: "" } },
    },
  },
};
