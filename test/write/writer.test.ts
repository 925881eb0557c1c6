import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { generate } from "toolc";
import { expect, it } from "vitest";
import { cli } from "../support/command.js";
import { readText } from "../support/generated.js";
import { contract, readFiles, tempProject, writeFiles } from "../support/project.js";

const contracts = (names, fields = {}) =>
  Object.fromEntries(names.map((name) => [`contracts/${name}.yaml`, contract(name, fields)]));
const output = (root) => readFiles(join(root, "generated"));

async function generated(names) {
  const root = tempProject(contracts(names));
  expect((await generate({ root })).ok).toBe(true);
  return root;
}

it("names changed, missing and leftover files, and writes nothing, under check", async () => {
  const root = await generated(["a", "b", "c"]);
  writeFiles(root, contracts(["a"], { purpose: "Do another thing." }));
  rmSync(join(root, "generated/tools/b.ts"));
  rmSync(join(root, "contracts/c.yaml"));
  const before = readFiles(root);

  const { ok, diagnostics } = await generate({ root, check: true });
  expect(ok).toBe(false);
  expect(
    diagnostics.filter(({ severity }) => severity === "error").map(({ file, code }) => [file, code]),
  ).toEqual([
    ["generated/index.ts", "output-changed"],
    ["generated/tools/a.ts", "output-changed"],
    ["generated/tools/b.ts", "output-missing"],
    ["generated/tools/c.ts", "output-leftover"],
  ]);
  expect(readFiles(root)).toEqual(before);

  await generate({ root });
  expect(await generate({ root, check: true })).toMatchObject({ ok: true, changes: [] });
});

it("takes a CRLF checkout for unchanged", async () => {
  const root = await generated(["a"]);
  for (const folder of ["contracts", "executors", "generated"].map((name) => join(root, name))) {
    const files = Object.entries(readFiles(folder)).map(([path, text]) => [
      path,
      text.replaceAll("\n", "\r\n"),
    ]);
    writeFiles(folder, Object.fromEntries(files));
  }
  expect(await generate({ root, check: true })).toMatchObject({ ok: true, changes: [] });
});

it("rewrites only the files that changed", async () => {
  const root = await generated(["a", "b"]);
  const { ino, mtimeMs } = statSync(join(root, "generated/tools/b.ts"));
  writeFiles(root, contracts(["a"], { purpose: "Do another thing." }));
  expect((await generate({ root })).changes).toEqual([
    { file: "generated/tools/a.ts", kind: "changed", role: "generated" },
  ]);
  expect(statSync(join(root, "generated/tools/b.ts"))).toMatchObject({ ino, mtimeMs });
});

it("deletes only its own files, and a copy of one is not its own", async () => {
  const root = await generated(["a", "b"]);
  const theirs = {
    "notes.md": "Mine.",
    "tools/mine.ts": "export {};",
    "tools/copy.ts": readText(root, "generated/tools/b.ts"),
  };
  writeFiles(join(root, "generated"), theirs);
  rmSync(join(root, "contracts/b.yaml"));
  await generate({ root });
  expect(output(root)).toMatchObject(theirs);
  expect(output(root)).not.toHaveProperty(["tools/b.ts"]);
});

it.each(["index.ts", "tools/A.ts"])("refuses to overwrite someone else's %s", async (path) => {
  const root = tempProject({ ...contracts(["a"]), [`generated/${path}`]: "export const mine = 1;" });
  const before = readFiles(root);
  expect((await generate({ root })).diagnostics).toMatchObject([
    { code: "output-in-the-way", file: `generated/${path}` },
  ]);
  expect(readFiles(root)).toEqual(before);
});

it("leaves the previous output whole when a contract is wrong", async () => {
  const root = await generated(["a", "b"]);
  const before = output(root);
  writeFiles(root, {
    ...contracts(["a"], { purpose: "Changed." }),
    ...contracts(["b"], { idempotency: "never" }),
  });
  expect((await generate({ root })).ok).toBe(false);
  expect(output(root)).toEqual(before);
});

it("undoes what it has replaced when the disk refuses a later file", async () => {
  const root = await generated(["a", "b"]);
  writeFiles(root, { ...contracts(["a"], { purpose: "Changed." }), ...contracts(["z"]) });
  rmSync(join(root, "contracts/b.yaml"));
  mkdirSync(join(root, "generated/tools/z.ts"));
  const before = readFiles(root);
  await expect(generate({ root })).rejects.toThrow("z.ts");
  expect(readFiles(root)).toEqual(before);
});

it.runIf(process.platform !== "win32").each(["SIGINT", "SIGKILL"])(
  "survives %s while it writes",
  async (signal) => {
    const names = Array.from({ length: 150 }, (_, index) => `tool${index}`);
    const root = await generated(names);
    const before = output(root);
    writeFiles(root, contracts(names, { input: { type: "object", properties: { id: { type: "string" } } } }));
    const elsewhere = tempProject();
    cpSync(join(root, "contracts"), join(elsewhere, "contracts"), { recursive: true });
    await generate({ root: elsewhere });
    const after = output(elsewhere);

    const child = spawn(process.execPath, [cli, "generate"], { cwd: root, stdio: "ignore" });
    const exited = once(child, "exit");
    while (!existsSync(join(root, "generated", `.toolc-staging-${child.pid}`)) && child.exitCode === null)
      await setImmediate();
    child.kill(signal);
    await exited;

    if (signal === "SIGINT") expect(output(root)).toEqual(after);
    for (const path of Object.keys(before))
      expect([before[path], after[path]]).toContain(readText(root, `generated/${path}`));
    await generate({ root });
    expect(readdirSync(join(root, "generated")).sort()).toEqual(["contracts.test.ts", "index.ts", "tools"]);
    expect(output(root)).toEqual(after);
  },
);
