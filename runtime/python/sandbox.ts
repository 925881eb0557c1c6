import type { Binding, Environment } from "../core/backend.js";
import type { Executor } from "../core/executor.js";
import type { Json } from "../core/json.js";
import type { Tool } from "../core/tool.js";
import { backendExecutor } from "../gateway/tools/backends.js";
import { newestOf } from "../gateway/tools/catalogue.js";
import { clientOf, type LazyProcess, type PythonBackend, processOf } from "./backend.js";

/** The context of a Python sandbox's cases. */
export interface PythonWorld {
  /** Calls a function of `sandbox.py` with these arguments, and returns its result. */
  call(name: string, ...args: Json[]): Promise<Json>;
}

/** The parts of a sandbox that are in Python. */
export interface PythonSandbox {
  setUp(): Promise<PythonWorld>;
  snapshot(): Promise<Json>;
  tearDown(): Promise<Json>;
  executor(): Promise<Executor<unknown, unknown, string>>;
}

/** A backend's tools share one process. It ends with the test run. */
const processes = new WeakMap<PythonBackend, LazyProcess>();

/**
 * Lets the generated tests run a tool's Python executor, in the world that `set_up`, `snapshot` and `tear_down`
 * of the backend's `sandbox.py` keep. The keys of the object that `set_up` returns join the context.
 * `env` has the backend's variables. Its tools share a process, so the first one's count.
 *
 * @example
 * export const sandboxes = { refund: { ...pythonSandbox(tools.refund), succeeds: [{ input }] } };
 */
export function pythonSandbox(tool: Tool, env: Environment = process.env): PythonSandbox {
  const backend = tool.backend as PythonBackend | undefined;
  if (!backend?.settings?.python) throw new TypeError(`${tool.name} has no Python backend.`);
  const python = processes.get(backend) ?? processOf(backend.name, backend.settings, env, ["--sandbox"]);
  processes.set(backend, python);
  const call: PythonWorld["call"] = async (name, ...args) => (await python.get()).callSandbox(name, args);
  return {
    setUp: async () => ({ ...Object(await call("set_up")), call }),
    snapshot: () => call("snapshot"),
    tearDown: () => call("tear_down"),
    async executor() {
      const { policy } = (await tool.load()).definition;
      const bound = { ...policy, backend: policy.backend as Binding, version: newestOf(tool) };
      // The tests that a tool gets depend on the functions that it has.
      const stages = await (await python.get()).stagesOf(bound);
      const { run, check, reconcile } = backendExecutor(clientOf(python), bound);
      return {
        run,
        check: stages.includes("check") ? check : undefined,
        reconcile: stages.includes("reconcile") ? reconcile : undefined,
      };
    },
  };
}
