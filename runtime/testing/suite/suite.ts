import { relative } from "node:path";
import { getOwn, type Json } from "../../core/json.js";
import { seededRandom } from "../../values/random.js";
import { InvariantViolation } from "../scenario/invariants.js";
import type { Exchange } from "../scenario/leaks.js";
import { howToReproduce, seedOfRun } from "../scenario/seed.js";
import { Cast } from "./cast.js";
import { type ErrorCheck, errorCheck } from "./error-checks.js";
import { ProjectFiles, type SuiteOptions } from "./project.js";
import * as access from "./protocol-access.js";
import * as effects from "./protocol-effects.js";
import * as sources from "./protocol-sources.js";
import * as turns from "./protocol-turns.js";
import { regressionCheck } from "./regression.js";
import type { Sandboxes } from "./sandbox.js";
import { type SandboxChecks, sandboxChecks } from "./sandbox-checks.js";
import { type Check, examplesOf, loadSubject, type Subject, Untried } from "./subject.js";
import { downgradeCheck, upgradeCheck } from "./upgrade-checks.js";
import { type InputChecks, inputChecks } from "./version-checks.js";

const PROTOCOL = { ...turns, ...sources, ...effects, ...access };

interface ToolChecks {
  versions: (InputChecks & { version: number; upgrades?: Check; downgrades?: Check })[];
  errors: ErrorCheck[];
  /** Absent unless the tool has a sandbox. */
  executor?: SandboxChecks;
}

/** What a generated test file runs. It knows no test runner. */
export interface ContractSuite {
  tool(name: string): ToolChecks;
  protocol: Record<keyof typeof PROTOCOL, Check>;
  incidents: { file: string; check: Check }[];
  /** Rejects if the promise is broken. Answers a reason if it could not be tried. */
  attempt(name: string, check: Check): Promise<string | undefined>;
  /** Prints what the run has left out. */
  report(): Promise<void>;
}

function seedFor(seed: number, name: string): number {
  let mixed = seed;
  for (const character of name) mixed = Math.imul(mixed ^ (character.codePointAt(0) ?? 0), 0x01000193);
  return mixed;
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
    return inputs
      .filter((input) => typeof input === "object")
      .map((value): Exchange => ({ tool, side: "input", value: value as Json }));
  });
}

export async function contractSuite(options: SuiteOptions): Promise<ContractSuite> {
  const seed = seedOfRun();
  const files = new ProjectFiles(options);
  const [sandboxes, subjects] = await Promise.all([
    files.sandboxes(),
    Promise.all(Object.values(options.tools).map(loadSubject)),
  ]);
  const byName = new Map(subjects.map((subject) => [subject.name, subject]));
  const known = knownValues(subjects, sandboxes);
  const executorChecks = new Map<string, SandboxChecks>();
  for (const subject of subjects) {
    const sandbox = getOwn(sandboxes, subject.name);
    if (sandbox)
      executorChecks.set(
        subject.name,
        sandboxChecks({ subject, sandbox, known, executor: await files.executor(subject.name) }),
      );
  }

  const cast = new Cast(subjects);
  const passed = new Set<Check>();
  const untried: string[] = [];
  const tools = Object.fromEntries(subjects.map(({ name, entry }) => [name, entry]));
  return {
    tool(name) {
      const subject = byName.get(name) as Subject;
      const executorOf = (): Promise<object> => files.executor(name);
      return {
        versions: subject.versions.map((loaded) => {
          const { version } = loaded.contract;
          return {
            version,
            ...inputChecks(subject, loaded, seededRandom(seedFor(seed, `${name} ${version}`))),
            upgrades: loaded === subject.newest ? undefined : upgradeCheck(subject, loaded, executorOf),
            downgrades: downgradeCheck(subject, loaded, executorOf),
          };
        }),
        errors: subject.policy.errors.map((error) => errorCheck(subject, error)),
        executor: executorChecks.get(name),
      };
    },
    protocol: Object.fromEntries(
      Object.entries(PROTOCOL).map(([name, check]): [string, Check] => [name, (trial) => check(cast, trial)]),
    ) as ContractSuite["protocol"],
    incidents: files.bundles().map((file) => ({
      file: relative(files.path("replays"), file),
      check: regressionCheck(file, tools, files),
    })),

    async attempt(name, check) {
      const note = (what: string): void => void untried.push(`${name}: ${what}`);
      try {
        await check({ seed, random: seededRandom(seedFor(seed, name)), note });
        passed.add(check);
        return undefined;
      } catch (error) {
        if (error instanceof Untried) {
          note(error.message);
          return error.message;
        }
        throw withSeed(error, seed);
      }
    },

    report() {
      const unreached = subjects.flatMap(({ name, policy }) => {
        const reached = executorChecks.get(name)?.fails.filter(({ check }) => passed.has(check)) ?? [];
        const codes = policy.errors
          .map(({ code }) => code)
          .filter((code) => !reached.some((one) => one.code === code));
        return codes.length > 0 ? `${name} (${codes.join(", ")})` : [];
      });
      const bare = subjects.map(({ name }) => name).filter((name) => !executorChecks.has(name));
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
