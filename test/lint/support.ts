import { join } from "node:path";
import { parse } from "yaml";
import { runRules } from "../../generator/lint/run.js";
import { openTarget } from "../../generator/lint/targets.js";
import { Sources } from "../../generator/load/sources.js";

const nowhere = join(import.meta.dirname, "no-such-project");
const CONTRACT_KEY = /^(name|purpose|idempotency|input|errors|useWhen|notFor):/;

/** Lints `{ path: content }` in memory: as a project, or as the tool list `list`. */
export async function lintFiles(files, list = undefined, preset = "strict") {
  const texts = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === "string" ? content : JSON.stringify(content, null, 2),
  ]);
  const target = openTarget(new Sources(nowhere, new Map(texts)), list ? "list" : "project", [list ?? ""]);
  const { diagnostics } = await runRules(target, preset);
  return diagnostics.sort((a, b) => a.line - b.line);
}

export const lintList = (tools) => lintFiles({ "tools.json": { tools } }, "tools.json");

/** Makes a whole contract of some fields, or of some of a contract's keys. */
function complete(part, index) {
  const text = CONTRACT_KEY.test(part) ? part : `input:\n  properties:\n${part.replace(/^/gm, "    ")}`;
  const defaults = {
    name: "show_parcel",
    version: 1,
    purpose: `Case ${index}.`,
    idempotency: "read_only",
    input: "{ type: object }",
  };
  const written = parse(text);
  const rest = Object.entries(defaults).filter(([key]) => !(key in written));
  return `${text}\n${rest.map(([key, value]) => `${key}: ${value}\n`).join("")}`;
}

/** Lints an example as the rules write them. It must compile. */
export async function lintExample(example) {
  if (example.startsWith("tools:")) return lintFiles({ "tools.yaml": example }, "tools.yaml");
  const files = example
    .split("\n---\n")
    .map((part, index) =>
      /^(lint|rules):/.test(part) ? ["toolc.yaml", part] : [`contracts/${index}.yaml`, complete(part, index)],
    );
  const diagnostics = await lintFiles(Object.fromEntries(files));
  const errors = diagnostics.filter(
    ({ severity, code }) => severity === "error" && code !== "write-marked-read-only",
  );
  if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join("\n"));
  return diagnostics;
}

export const codesOf = (diagnostics) => diagnostics.map(({ code }) => code);
