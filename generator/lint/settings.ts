import { posix } from "node:path";
import type { Origin } from "../../runtime/core/schema.js";
import { configFile } from "../config/config.js";
import type { Level } from "../config/lint-format.js";
import type { Finding, Severity } from "../diagnostics/diagnostic.js";
import { below, error, onKey, placeIn, suggest } from "../diagnostics/finding.js";
import { renamedRemedy } from "../ir/check-mentions.js";
import type { ToolSet } from "./model.js";
import { RULES } from "./rules/index.js";

interface Layer {
  applies(file: string): boolean;
  levels: Map<string, Level>;
}

/** The severities that toolc.yaml gives, and what is wrong with its `lint` key. */
export class Settings {
  readonly findings: Finding[] = [];
  /** The last to apply wins. */
  readonly #layers: Layer[] = [];

  constructor({ sources, config, tools, names }: ToolSet) {
    const { rules = {}, overrides = [], sets = {} } = config.lint;
    const at = placeIn(configFile(sources), "lint");
    this.#add(rules, below(at, "rules"), () => true);
    for (const [index, { paths, rules }] of overrides.entries()) {
      const patterns = paths.map(patternOf);
      this.#add(rules, below(at, "overrides", index, "rules"), (file) =>
        patterns.some((one) => one.test(file)),
      );
    }
    // The sets are of the project's tools, not of a list that is linted beside them.
    for (const [set, members] of tools.some(({ listed }) => !listed) ? Object.entries(sets) : []) {
      for (const [index, name] of members.entries()) {
        if (names.has(name)) continue;
        const renamed = tools.find(({ contract }) => contract.formerly?.includes(name))?.contract.name;
        const remedy = renamed ? renamedRemedy(renamed) : suggest(name, names, "Remove it from the set.");
        this.findings.push(
          error("unknown-tool", below(at, "sets", set, index), `There is no tool \`${name}\`.`, remedy),
        );
      }
    }
  }

  levelOf(rule: string, file: string, otherwise: Severity = "warning"): Level {
    return this.#given(rule, file) ?? otherwise;
  }

  asksFor(rule: string, file: string): boolean {
    return this.#given(rule, file) !== undefined;
  }

  #given(rule: string, file: string): Level | undefined {
    return this.#layers
      .findLast(({ levels, applies }) => levels.has(rule) && applies(file))
      ?.levels.get(rule);
  }

  #add(rules: Record<string, Level>, at: Origin, applies: Layer["applies"]): void {
    this.#layers.push({ applies, levels: new Map(Object.entries(rules)) });
    for (const name of Object.keys(rules).filter((name) => !RULES.has(name)))
      this.findings.push(onKey(unknownRule(name, below(at, name))));
  }
}

export function unknownRule(name: string, at: Origin): Finding {
  const remedy = suggest(name, RULES.keys(), "`toolc lint --explain` lists the rules.");
  return error("unknown-rule", at, `There is no rule \`${name}\`.`, remedy);
}

/** `*` stays within one name and `**` does not. A folder stands for all that is below it. */
function patternOf(path: string): RegExp {
  const clean = posix.normalize(`${path.replaceAll("\\", "/")}/`).replace(/^\.\/$/, "**/");
  const wild: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*" };
  const source = clean.slice(0, -1).replace(/\*\*\/|\*\*?|[^\w/]/g, (sign) => wild[sign] ?? `\\${sign}`);
  return new RegExp(`^${source}(?:/|$)`);
}
