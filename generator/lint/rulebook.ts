import { resolve } from "node:path";
import type { Origin } from "../../runtime/core/schema.js";
import { type Config, configFile } from "../config/config.js";
import { CODES } from "../diagnostics/codes.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, suggest, warning } from "../diagnostics/finding.js";
import { checkShape, type Shape } from "../load/check-shape.js";
import { choice, text } from "../load/shapes.js";
import type { Sources } from "../load/sources.js";
import { importUserModule } from "../load/user-module.js";
import { named } from "../words/words.js";
import type { Hit, Rule } from "./rule.js";
import { RULES } from "./rules/index.js";

export type Rulebook = ReadonlyMap<string, Rule>;

/** The names of rules that are gone, which are never used again, each with those that do its work now. */
export const RETIRED: ReadonlyMap<string, string[]> = new Map(
  Object.entries({
    "needs-contract": ["missing-use-when", "missing-x-from", "unguarded-effect", "unmarked-sensitive"],
  }),
);

export function retirement(name: string): string {
  const successors = RETIRED.get(name) ?? [];
  return `The rule \`${name}\` is retired${successors.length > 0 ? `, in favour of ${named(successors)}` : ""}.`;
}

/** For a name in toolc.yaml or in a comment that is no rule's. */
export function misnamedRule(name: string, at: Origin, rules: Rulebook): Finding {
  if (RETIRED.has(name)) return warning("retired-rule", at, retirement(name), "Remove its name here.");
  const remedy = suggest(name, rules.keys(), "`toolc lint --explain` lists the rules.");
  return error("unknown-rule", at, `There is no rule \`${name}\`.`, remedy);
}

/** toolc's rules and those of `lint.modules`, which this runs. What goes wrong in one, now or later, is a finding. */
export async function loadRules(sources: Sources, config: Config, findings: Finding[]): Promise<Rulebook> {
  const rules = new Map(RULES);
  for (const [index, file] of (config.lint.modules ?? []).entries()) {
    const at = placeIn(configFile(sources), "lint", "modules", index);
    const refuse = (message: string, remedy: string): unknown =>
      findings.push(error("invalid-rule", at, message, remedy));
    for (const rule of await rulesIn(sources, file, refuse)) {
      const fault = faultOf(rule, rules);
      if (fault) refuse(`${file} ${fault.message}`, fault.remedy);
      else rules.set(rule.name, guarded(rule, file, refuse));
    }
  }
  return rules;
}

type Refuse = (message: string, remedy: string) => unknown;

async function rulesIn(sources: Sources, file: string, refuse: Refuse): Promise<Rule[]> {
  if (!sources.exists(file)) {
    refuse(`There is no module ${file}.`, "Give its path from the project's root, with its extension.");
    return [];
  }
  try {
    const { default: outer } = await importUserModule(resolve(sources.root, file));
    // A module that is compiled to CommonJS has its default export one level down.
    return [(outer as { default?: unknown } | undefined)?.default ?? outer].flat() as Rule[];
  } catch (thrown) {
    const remedy = /Cannot find \w+ 'toolc\b/.test(String(thrown))
      ? "Install toolc in this project: npm install --save-dev toolc"
      : "Correct it, or install what it imports.";
    refuse(`${file} could not be loaded: ${describe(thrown)}`, remedy);
    return [];
  }
}

const RULE_FORMAT: Shape = {
  type: "object",
  required: ["name", "reason"],
  properties: {
    name: {
      type: "string",
      pattern: "^([a-z\\d-]+/)?[a-z][a-z\\d-]*$",
      patternErrorMessage: "in kebab case",
    },
    severity: choice("", ["warning", "error"]),
    preset: choice("", ["strict"]),
    ...Object.fromEntries(["reason", "wrong", "right"].map((key) => [key, text("")])),
  },
};

function faultOf(rule: Rule, rules: Rulebook): Pick<Finding, "message" | "remedy"> | undefined {
  const remedy = "Export `{ name, reason, check }`, or a list of such rules, as its default.";
  if (typeof rule?.check !== "function") return { message: "exports no rule with a `check`.", remedy };
  const faults: Finding[] = [];
  const { name, severity, preset, reason, wrong, right } = rule;
  const written = JSON.stringify({ name, severity, preset, reason, wrong, right });
  checkShape(RULE_FORMAT, JSON.parse(written), placeIn("rule"), faults);
  if (faults[0]) return { message: `has a malformed rule. ${faults[0].message}`, remedy };
  const taken = [...rules.keys(), ...RETIRED.keys(), ...Object.values(CODES).flatMap(Object.keys)];
  const message = `has a rule \`${rule.name}\`, but that name is taken.`;
  return taken.includes(rule.name) ? { message, remedy: "Give it a prefix such as `acme/`." } : undefined;
}

/** A rule that fails is reported, and the others still run. */
function guarded(rule: Rule, file: string, refuse: Refuse): Rule {
  const attempt = <Result>(
    work: () => Result | undefined,
    isSound: (result: Result) => unknown,
    shape: string,
  ): Result | undefined => {
    try {
      const result = work();
      if (result && isSound(result)) return result;
      // Left alone, an async function that throws would end the process.
      Promise.resolve(result).catch(() => {});
      refuse(
        `The rule \`${rule.name}\` must return ${shape}, and cannot be async.`,
        `Correct it in ${file}.`,
      );
    } catch (thrown) {
      refuse(`The rule \`${rule.name}\` failed: ${describe(thrown)}`, `Correct it in ${file}.`);
    }
    return undefined;
  };
  const areHits = (hits: Hit[]): boolean => Array.isArray(hits) && hits.every(isHit);
  const { check, sumUp } = rule;
  return {
    ...rule,
    check: (set) =>
      attempt(
        () => check.call(rule, set),
        areHits,
        "a list of `{ tool, at, message, remedy }`, as the type `Hit` has them",
      ) ?? [],
    sumUp:
      sumUp &&
      ((hits) => attempt(() => sumUp.call(rule, hits), isSaid, "`{ message, remedy }`") ?? (hits[0] as Hit)),
  };
}

function isSaid(one?: Partial<Hit>): boolean {
  return typeof one?.message === "string" && typeof one.remedy === "string";
}

/** A rule in JavaScript has had no compiler to check this. */
function isHit(hit: Hit): boolean {
  if (!isSaid(hit)) return false;
  const { tool, other = tool, at, field = "", words = "", fix = { quote: at } } = hit;
  const places = [at, (fix as { quote?: Origin })?.quote ?? (fix as { in?: Origin })?.in];
  const texts = [field, words, ...places.flatMap((place) => [place?.file, place?.pointer])];
  return Boolean(tool?.contract && other?.contract) && texts.every((text) => typeof text === "string");
}

/** With the line that threw. */
function describe(thrown: unknown): string {
  const place = /^ +at .*?([^\s/\\(]+:\d+):\d+\)?$/m.exec((thrown as Error | undefined)?.stack ?? "")?.[1];
  const isOwn = place && !(thrown as { code?: string }).code && (thrown as Error).name !== "TransformError";
  return `${String(thrown).replace(/\.?\s*(?:Require stack:[\s\S]*)?$/, "")}${isOwn ? ` (${place})` : ""}.`;
}
