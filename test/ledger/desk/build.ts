import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const CLI = fileURLToPath(new URL("../../../dist/cli.js", import.meta.url));

const object = (properties) => ({ type: "object", required: Object.keys(properties), properties });
const write = (name, idempotency, fields = {}) => ({
  name,
  version: 1,
  purpose: "Act on an invoice.",
  idempotency: { class: "non_idempotent_write", scope: "conversation", ...idempotency },
  input: object({ invoice: { type: "string" }, memo: { type: "string" } }),
  output: object({ receipt: { type: "string" } }),
  ...fields,
});

/**
 * Compiles a billing desk's tools into plain JavaScript, so that a process can start on them quickly.
 * `pay` has a key, `mail` has none, and `refund` needs approval.
 */
export function buildDesk(root, { timeout = "30s", payVersions = 1 } = {}) {
  const contracts = [
    ...Array.from({ length: payVersions }, (_, i) => write("pay", { key: ["invoice"] }, { version: i + 1 })),
    write("mail", {}),
    write("refund", { key: ["invoice"] }, { approval: "required" }),
  ];
  mkdirSync(join(root, "contracts"));
  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  for (const [index, contract] of contracts.entries()) {
    writeFileSync(join(root, "contracts", `${index}.yaml`), JSON.stringify({ ...contract, timeout }));
  }
  execFileSync(process.execPath, [CLI, "generate"], { cwd: root, encoding: "utf8" });
  for (const file of readdirSync(join(root, "generated"), { recursive: true })) {
    if (!file.endsWith(".ts")) continue;
    const path = join(root, "generated", file);
    const code = ts.transpile(readFileSync(path, "utf8"), { target: "es2022", module: "es2022" });
    writeFileSync(path.replace(/ts$/, "js"), code);
  }
  return root;
}
