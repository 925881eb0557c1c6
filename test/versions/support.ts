import { execFileSync } from "node:child_process";
import { checkChanges } from "../../generator/breaking/check-changes.js";
import { toDiagnostics } from "../../generator/diagnostics/locate.js";
import { loadFiles } from "../support/contracts.js";
import { contract, tempDirectory, writeFiles } from "../support/project.js";

export const text = { type: "string" };
export const integer = { type: "integer" };
export const list = (items, more = {}) => ({ type: "array", items, ...more });
export const map = (values) => ({ type: "object", additionalProperties: values });
export const rename = (from, to, more = {}) => ({ rename: { from, to }, ...more });
export const set = (field, value, more = {}) => ({ set: { field, value }, ...more });
export const OUTPUT = { in: "output" };

/** The contracts of a tool called `act`, from each version's own keys. */
export const versionsOf = (...versions) =>
  versions.map((fields, index) => contract("act", { version: index + 1, ...fields }));

export const filesOf = (contracts) =>
  Object.fromEntries(contracts.map((one) => [`contracts/${one.name}/v${one.version}.yaml`, one]));

/** What `generate` says of the steps between these versions. */
export async function diagnose(...versions) {
  const { tools, diagnostics, sources } = await loadFiles(filesOf(versionsOf(...versions)));
  return [...diagnostics, ...toDiagnostics(tools.flatMap(checkChanges), sources)];
}

export const labels = (diagnostics) => diagnostics.map(({ severity, code }) => `${severity} ${code}`);

export function folderOf(files) {
  const root = tempDirectory();
  writeFiles(root, files);
  return root;
}

/** Makes a folder a repository with one commit. */
export function commit(root) {
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap(
    (one) => ["-c", one],
  );
  for (const args of [["init"], ["add", "."], ["commit", "--no-verify", "-m", "Release"]])
    execFileSync("git", [...settings, ...args], { cwd: root, stdio: "pipe" });
}
