import { relative } from "node:path";
import type { Json } from "../../core/json.js";
import type { Tool } from "../../core/tool.js";
import { InvariantViolation } from "../scenario/invariants.js";
import type { Exchange } from "../scenario/leaks.js";
import { howToReproduce, seedOfRun } from "../scenario/seed.js";
import { ProjectFiles, type SuiteOptions } from "./project.js";
import { regressionCheck } from "./regression.js";
import type { Sandbox } from "./sandbox.js";
import { type SandboxChecks, sandboxChecks } from "./sandbox-checks.js";
import {
  type Check,
  examplesOf,
  loadSubject,
  type NamedCheck,
  randomFor,
  type Subject,
  Untried,
} from "./subject.js";
import { versionChecks } from "./upgrade-checks.js";

/** More names than this are counted in the report, not listed. */
const MAX_LISTED = 12;

/** What a generated test file runs. It knows no test runner. */
export interface ContractSuite {
  /** The checks of a tool's older versions. */
  versions(name: string): NamedCheck[];
  /** How the test file would import the sandboxes, if there are any. */
  sandboxFile?: string;
  /** The checks of a tool's real executor. Undefined until it has a sandbox that is filled in. */
  sandboxed(name: string): Promise<NamedCheck[] | undefined>;
  incidents: NamedCheck[];
  /** Rejects if the promise is broken. Returns a reason if it could not be tried. */
  attempt(name: string, check: Check): Promise<string | undefined>;
  /** Attempts each in turn, and rejects with all that are broken. */
  attemptAll(checks: NamedCheck[]): Promise<void>;
  /** Prints what the run has left out. */
  report(): Promise<void>;
}

/** Some reporters print an error's message, and others its stack. */
function withSeed(error: unknown, seed: number): unknown {
  if (!(error instanceof Error) || error instanceof InvariantViolation) return error;
  const { message, stack } = error;
  const longer = `${message}\n${howToReproduce(seed)}`;
  // A `DOMException` has a message that cannot be assigned.
  Reflect.defineProperty(error, "message", { value: longer });
  error.stack = stack?.replace(message, () => longer);
  return error;
}

function knownValues(subjects: readonly Subject[], sandboxes: Map<string, Sandbox>): Exchange[] {
  return subjects.flatMap((tool) => {
    const { succeeds = [], fails = {} } = sandboxes.get(tool.name) ?? {};
    const inputs = [
      ...examplesOf(tool.newest),
      ...[...succeeds, ...Object.values(fails)].map((given) => given?.input),
    ];
    const outputs = tool.newest.contract.examples?.map(({ output }) => output) ?? [];
    const exchanges = (side: Exchange["side"], values: unknown[]): Exchange[] =>
      values
        .filter((value) => typeof value === "object")
        .map((value) => ({ tool, side, value: value as Json }));
    return [...exchanges("input", inputs), ...exchanges("output", outputs)];
  });
}

type Loaded = SandboxChecks & { codes: string[] };

async function loadSandboxes(
  files: ProjectFiles,
  load: (name: string) => Promise<Subject>,
): Promise<Map<string, Loaded>> {
  const sandboxes = await files.sandboxes();
  const subjects = await Promise.all([...sandboxes.keys()].map(load));
  const known = knownValues(subjects, sandboxes);
  const loaded = new Map<string, Loaded>();
  for (const subject of subjects) {
    const { name, policy } = subject;
    const sandbox = sandboxes.get(name) as Sandbox;
    const checks = await (sandbox.executor?.() ?? files.runnable(name)).then(
      (executor) => sandboxChecks({ subject, sandbox, known, executor }),
      // It is this tool's test that fails or is skipped, and not the whole file.
      (error): SandboxChecks => ({
        checks: [["has an executor to run", () => Promise.reject(error)]],
        fails: [],
      }),
    );
    loaded.set(name, { ...checks, codes: policy.errors.map(({ code }) => code) });
  }
  return loaded;
}

function listed(names: readonly string[]): string {
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "";
  return names.slice(0, MAX_LISTED).join(", ") + more || "none";
}

/**
 * The checks behind `generated/contracts.test.ts`, which is its only intended caller.
 *
 * @example
 * const suite = contractSuite({ tools, from: import.meta.filename, executors, sandboxes, replays, load });
 * for (const [title, check] of suite.incidents) test(title, () => suite.attempt(title, check));
 */
export function contractSuite(options: SuiteOptions): ContractSuite {
  const seed = seedOfRun();
  const files = new ProjectFiles(options);
  const { tools } = options;
  // A tool is loaded only for a test that needs it.
  const subjects = new Map<string, Promise<Subject>>();
  const load = (name: string): Promise<Subject> => {
    if (!subjects.has(name)) subjects.set(name, loadSubject(tools[name] as Tool));
    return subjects.get(name) as Promise<Subject>;
  };
  let loading: Promise<Map<string, Loaded>> | undefined;
  const sandboxes = (): Promise<Map<string, Loaded>> => {
    loading ??= loadSandboxes(files, load);
    return loading;
  };

  const passed = new Set<Check>();
  const untried: string[] = [];
  const attempt: ContractSuite["attempt"] = async (name, check) => {
    const note = (what: string): void => void untried.push(`${name}: ${what}`);
    try {
      await check({ seed, random: randomFor(seed, name), began: performance.now(), note });
      passed.add(check);
      return undefined;
    } catch (error) {
      if (error instanceof Untried) {
        note(error.message);
        return error.message;
      }
      throw withSeed(error, seed);
    }
  };
  return {
    versions: (name) =>
      versionChecks(
        tools[name] as Tool,
        () => load(name),
        () => files.executor(name),
      ),
    incidents: files
      .bundles()
      .map((file) => [
        `the incident ${relative(files.path("replays"), file)} ends as it did`,
        regressionCheck(file, tools, files),
      ]),

    sandboxFile: files.index("sandboxes"),
    sandboxed: async (name) => (await sandboxes()).get(name)?.checks,
    attempt,

    async attemptAll(checks) {
      const broken: string[] = [];
      for (const [name, check] of checks)
        await attempt(name, check).catch((error) => broken.push(`${name}: ${error?.stack ?? error}`));
      if (broken.length > 0) throw new Error(broken.join("\n\n"));
    },

    async report() {
      const loaded = await sandboxes();
      const unreached = [...loaded].flatMap(([name, { codes, fails }]) => {
        const left = codes.filter((code) => !fails.some((one) => one.code === code && passed.has(one.check)));
        return left.length > 0 ? `${name} (${left.join(", ")})` : [];
      });
      const bare = Object.values(tools).filter(({ name }) => !loaded.has(name));
      const namesOf = (hasBackend: boolean): string[] =>
        bare.flatMap(({ name, backend }) => (!!backend === hasBackend ? name : []));
      const lines = [
        `Contract tests, seed ${seed}`,
        ...(loaded.size === 0 && namesOf(false).length > 0
          ? [
              "  No executor was run. To test one, fill in its sandbox: see docs/reference/testing.md in the toolc package.",
            ]
          : []),
        `  Tools with no sandbox, whose executors were not run: ${listed(namesOf(false))}`,
        ...(namesOf(true).length > 0
          ? [`  Tools with a backend, which is never called: ${listed(namesOf(true))}`]
          : []),
        ...(loaded.size > 0
          ? [`  Declared errors that no sandbox reached: ${unreached.join(", ") || "none"}`]
          : []),
        ...untried.map((what) => `  Not tried: ${what}`),
      ];
      // Some reporters hide what a passing test file writes to the console.
      return new Promise((resolve) => process.stdout.write(`\n${lines.join("\n")}\n\n`, () => resolve()));
    },
  };
}
