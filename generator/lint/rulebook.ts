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
    if (!sources.exists(file)) {
      refuse(`There is no module ${file}.`, "Give its path from the project's root, with its extension.");
      continue;
    }
    try {
      const { default: outer } = await importUserModule(resolve(sources.root, file));
      // A module that is compiled to CommonJS has its default export one level down.
      for (const rule of [(outer as { default?: unknown } | undefined)?.default ?? outer].flat() as Rule[]) {
        const fault = faultOf(rule);
        if (fault)
          refuse(
            `${file} ${fault}`,
            "Export `{ name, reason, check }`, or a list of such rules, as its default.",
          );
        else if (
          rules.has(rule.name) ||
          RETIRED.has(rule.name) ||
          Object.values(CODES).some((codes) => Object.hasOwn(codes, rule.name))
        )
          refuse(
            `${file} has a rule \`${rule.name}\`, but that name is taken.`,
            "Rename it, best with a prefix such as `acme/`.",
          );
        else
          rules.set(
            rule.name,
            guarded(rule, (thrown) =>
              refuse(`The rule \`${rule.name}\` failed: ${describe(thrown)}`, `Correct it in ${file}.`),
            ),
          );
      }
    } catch (thrown) {
      refuse(
        `${file} could not be loaded: ${describe(thrown)}`,
        "Correct the module, or install what it imports.",
      );
    }
  }
  return rules;
}

const RULE_FORMAT: Shape = {
  type: "object",
  required: ["name", "reason"],
  additionalProperties: true,
  properties: {
    name: {
      type: "string",
      pattern: "^([a-z][a-z\\d-]*/)?[a-z][a-z\\d-]*$",
      patternErrorMessage: "in kebab case",
    },
    severity: choice("", ["warning", "error"]),
    preset: choice("", ["strict"]),
    ...Object.fromEntries(["reason", "wrong", "right"].map((key) => [key, text("")])),
  },
};

function faultOf(rule: Rule | undefined): string | undefined {
  if (typeof rule?.check !== "function") return "exports no rule with a function `check`.";
  const faults: Finding[] = [];
  checkShape(RULE_FORMAT, JSON.parse(JSON.stringify(rule)), placeIn("rule"), faults);
  return faults[0] && `has a malformed rule. ${faults[0].message}`;
}

/** A rule that fails is reported, and the others still run. */
function guarded(rule: Rule, fail: (thrown: unknown) => void): Rule {
  const isHit = (hit?: Hit): unknown =>
    hit?.tool?.contract &&
    [hit.message, hit.remedy, hit.at?.file, hit.at?.pointer].every((part) => typeof part === "string");
  const attempt = <Result>(work: () => Result, otherwise: Result): Result => {
    try {
      return work();
    } catch (thrown) {
      fail(thrown);
      return otherwise;
    }
  };
  const check: Rule["check"] = (set) => {
    const hits = rule.check(set);
    if (Array.isArray(hits) && hits.every(isHit)) return hits;
    // Left alone, an async `check` that throws would end the process.
    Promise.resolve(hits).catch(() => {});
    throw "`check` must return a list of `{ tool, at, message, remedy }`, and cannot be async";
  };
  const sumUp: Rule["sumUp"] =
    rule.sumUp && ((hits) => attempt(() => rule.sumUp?.(hits), undefined) ?? (hits[0] as Hit));
  return { ...rule, check: (set) => attempt(() => check(set), []), sumUp };
}

/** With the line that threw. */
function describe(thrown: unknown): string {
  const place = /^ +at .*?([^\s/\\(]+:\d+):\d+\)?$/m.exec((thrown as Error | undefined)?.stack ?? "")?.[1];
  const isOwn = place && !(thrown as { code?: string }).code && (thrown as Error).name !== "TransformError";
  return `${String(thrown).replace(/\.?\s*$/, "")}${isOwn ? ` (${place})` : ""}.`;
}
