import { relative } from "node:path";
import { getOwn, type Json } from "../../core/json.js";
import type { Tool } from "../../core/tool.js";
import { InvariantViolation } from "../scenario/invariants.js";
import type { Exchange } from "../scenario/leaks.js";
import { howToReproduce, seedOfRun } from "../scenario/seed.js";
import { Cast } from "./cast.js";
import { ProjectFiles, type SuiteOptions } from "./project.js";
import * as access from "./protocol-access.js";
import * as effects from "./protocol-effects.js";
import * as repeats from "./protocol-repeats.js";
import * as sources from "./protocol-sources.js";
import * as turns from "./protocol-turns.js";
import { regressionCheck } from "./regression.js";
import type { Sandboxes } from "./sandbox.js";
import { type SandboxChecks, sandboxChecks } from "./sandbox-checks.js";
import { Shelf } from "./shelf.js";
import { type Check, examplesOf, randomFor, type Subject, type Trial, Untried } from "./subject.js";
import { type ToolChecks, toolChecks } from "./tool-checks.js";

const PROTOCOL = { ...turns, ...sources, ...effects, ...repeats, ...access };

/** What a generated test file runs. It knows no test runner. */
export interface ContractSuite {
  /** `errors` are its declared codes. */
  tool(name: string, errors: readonly string[]): ToolChecks;
  /** How the test file would import the sandboxes, if there are any. */
  sandboxFile?: string;
  /** By name, the checks of each tool that has a sandbox. */
  sandboxed(): Promise<Map<string, SandboxChecks>>;
  protocol: Record<keyof typeof PROTOCOL, Check>;
  incidents: { file: string; check: Check }[];
  /** Rejects if the promise is broken. Returns a reason if it could not be tried. */
  attempt(name: string, check: Check): Promise<string | undefined>;
  /** Attempts each in turn, and rejects with all that are broken. */
  attemptAll(checks: [name: string, check: Check][]): Promise<void>;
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

function knownValues(subjects: readonly Subject[], sandboxes: Sandboxes): Exchange[] {
  return subjects.flatMap((tool) => {
    const { succeeds = [], fails = {} } = getOwn(sandboxes, tool.name) ?? {};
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

async function loadSandboxes(files: ProjectFiles, shelf: Shelf): Promise<Map<string, SandboxChecks>> {
  const sandboxes = await files.sandboxes();
  const subjects = await Promise.all(Object.keys(sandboxes).map((name) => shelf.get(name)));
  const known = knownValues(subjects, sandboxes);
  const checks = new Map<string, SandboxChecks>();
  for (const subject of subjects) {
    const { name } = subject;
    const sandbox = sandboxes[name];
    if (sandbox)
      checks.set(name, sandboxChecks({ subject, sandbox, known, executor: await files.executor(name) }));
  }
  return checks;
}

/**
 * The checks behind `generated/contracts.test.ts`, which is its only intended caller.
 *
 * @example
 * const suite = contractSuite({ tools, from: import.meta.filename, executors, sandboxes, replays, load });
 * test("cut streams", () => suite.attempt("cut streams", suite.protocol.cutStreams));
 */
export function contractSuite(options: SuiteOptions): ContractSuite {
  const seed = seedOfRun();
  const files = new ProjectFiles(options);
  const { tools } = options;
  const shelf = new Shelf(tools);
  let loading: Promise<Map<string, SandboxChecks>> | undefined;
  const sandboxed = (): Promise<Map<string, SandboxChecks>> => {
    loading ??= loadSandboxes(files, shelf);
    return loading;
  };

  let cast: Promise<Cast> | undefined;
  const onCast =
    (check: (cast: Cast, trial: Trial) => Promise<void>): Check =>
    async (trial) => {
      cast ??= shelf.all().then((subjects) => new Cast(subjects));
      return check(await cast, trial);
    };
  const declared = new Map<string, readonly string[]>();
  const passed = new Set<Check>();
  const untried: string[] = [];
  const attempt: ContractSuite["attempt"] = async (name, check) => {
    const note = (what: string): void => void untried.push(`${name}: ${what}`);
    try {
      await check({ seed, random: randomFor(seed, name), note });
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
    tool(name, errors) {
      declared.set(name, errors);
      return toolChecks(
        tools[name] as Tool,
        () => shelf.get(name),
        () => files.executor(name),
      );
    },
    protocol: Object.fromEntries(
      Object.entries(PROTOCOL).map(([name, check]): [string, Check] => [name, onCast(check)]),
    ) as ContractSuite["protocol"],
    incidents: files.bundles().map((file) => ({
      file: relative(files.path("replays"), file),
      check: regressionCheck(file, tools, files),
    })),

    sandboxFile: files.index("sandboxes"),
    sandboxed,
    attempt,

    async attemptAll(checks) {
      const broken: string[] = [];
      for (const [name, check] of checks)
        await attempt(name, check).catch((error) => broken.push(`${name}: ${error?.stack ?? error}`));
      if (broken.length > 0) throw new Error(broken.join("\n\n"));
    },

    async report() {
      const executorChecks = await sandboxed();
      const unreached = [...declared].flatMap(([name, errors]) => {
        const reached = executorChecks.get(name)?.fails.filter(({ check }) => passed.has(check)) ?? [];
        const codes = errors.filter((code) => !reached.some((one) => one.code === code));
        return codes.length > 0 ? `${name} (${codes.join(", ")})` : [];
      });
      const bare = [...declared.keys()].filter((name) => !executorChecks.has(name));
      const lines = [
        `Contract tests, seed ${seed}`,
        `  Tools with no sandbox, whose executors were not run: ${bare.join(", ") || "none"}`,
        `  Declared errors that no real executor reached: ${unreached.join(", ") || "none"}`,
        ...untried.map((what) => `  Not tried: ${what}`),
      ];
      // Some reporters hide what a passing test file writes to the console.
      return new Promise((resolve) => process.stdout.write(`\n${lines.join("\n")}\n\n`, () => resolve()));
    },
  };
}
