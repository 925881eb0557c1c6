import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Backend, BackendClient, Environment } from "../core/backend.js";
import type { PythonSettings } from "../core/backend-settings.js";
import type { Reconciliation } from "../core/executor.js";
import { readSettings } from "../mcp-client/settings.js";
import type { PythonProcess } from "./process.js";

const [IN_VENV, ON_PATH] =
  process.platform === "win32" ? [".venv/Scripts/python.exe", "python"] : [".venv/bin/python", "python3"];

export interface PythonBackend extends Backend {
  readonly settings: PythonSettings;
}

/**
 * Executors in Python as a backend. Generated code calls this for each one in `toolc.yaml`.
 *
 * @example
 * pythonBackend("billing", { python: "services/billing" });
 */
export function pythonBackend(name: string, settings: PythonSettings): PythonBackend {
  return { name, settings, open: (env) => clientOf(processOf(name, settings, env)) };
}

export interface LazyProcess {
  get(): Promise<PythonProcess>;
  close(): Promise<void>;
}

/** Throws a TypeError if a variable or the folder is missing. `flags` are for the generated server. */
export function processOf(
  name: string,
  { python: folder, interpreter = "", env }: PythonSettings,
  variables: Environment,
  flags: string[] = [],
): LazyProcess {
  const cwd = resolve(folder);
  if (!existsSync(resolve(cwd, "generated/__main__.py")))
    throw new TypeError(
      `The backend ${name} has no generated code in ${cwd}. Run \`toolc generate\`, and start this process in the project's root.`,
    );
  const venv = resolve(cwd, IN_VENV);
  const written = { command: interpreter || (existsSync(venv) ? venv : ON_PATH), env };
  const { settings, redactor } = readSettings(name, written, variables);
  // A path starts from the project's root, like the folder's.
  const command = /[\\/]/.test(settings.command) ? resolve(settings.command) : settings.command;
  const server = { ...settings, command, args: ["-m", "generated", ...flags], cwd, showsStderr: true };
  let started: Promise<PythonProcess> | undefined;
  return {
    get() {
      // The SDK takes longer to load than all of toolc's runtime.
      started ??= import("./process.js").then(
        ({ PythonProcess }) => new PythonProcess(name, server, redactor),
      );
      return started;
    },
    close: async () => (await started)?.close(),
  };
}

export function clientOf(python: LazyProcess): BackendClient {
  return {
    run: async (tool, values, ctx) => (await python.get()).call("run", tool, values, ctx),
    check: async (tool, values, ctx) => void (await (await python.get()).call("check", tool, values, ctx)),
    async reconcile(tool, values, ctx) {
      const found = await (await python.get()).call("reconcile", tool, values, ctx);
      return (found ?? { state: "outcome_unknown" }) as Reconciliation<unknown>;
    },
    close: python.close,
  };
}
