import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { dump, load } from "js-yaml";
import { expect } from "vitest";
import { variablesOf } from "../../runtime/core/variables.js";
import { cli } from "../support/command.js";
import { tempDirectory, writeFiles } from "../support/project.js";

/** A new project, made by the real `toolc import`, and what that printed. */
export async function importInto(file, args = []) {
  const root = tempDirectory();
  const printed = await promisify(execFile)(process.execPath, [cli, "import", file, ...args], { cwd: root });
  return { root, printed: printed.stdout + printed.stderr };
}

const readConfig = (root) => load(readFileSync(join(root, "toolc.yaml"), "utf8"));

/** Points every backend and token URL at a loopback server. Returns made-up values for the variables. */
export function pointAt(root, url, tokenPath) {
  const config = readConfig(root);
  for (const backend of Object.values(config.backends)) {
    backend.url = url;
    if (backend.oauth) backend.oauth.tokenUrl = url + tokenPath;
  }
  writeFiles(root, { "toolc.yaml": dump(config) });

  // No call may reach a host that a description names, so what the server will read is checked.
  const { backends } = readConfig(root);
  for (const { url, oauth, headers: _, query: __, basic: ___, ...others } of Object.values(backends)) {
    expect(others).toEqual({});
    for (const address of [url, oauth?.tokenUrl ?? url]) expect(new URL(address).hostname).toBe("127.0.0.1");
  }
  return Object.fromEntries(variablesOf(backends).map((name) => [name, `made-up-${name.toLowerCase()}`]));
}
