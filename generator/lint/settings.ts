import { posix } from "node:path";
import type { Origin } from "../../runtime/core/schema.js";
import { configFile } from "../config/config.js";
import type { Level, Preset } from "../config/lint-format.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error, onKey, placeIn, suggest } from "../diagnostics/finding.js";
import { renamedRemedy } from "../ir/check-mentions.js";
import type { ToolSet } from "./model.js";
import { misnamedRule, type Rulebook } from "./rulebook.js";

interface Layer {
  applies(file: string): boolean;
  /** With `on`, a rule keeps its own severity. */
  levels: Map<string, Level | "on">;
}

/** Which rules are on and how severe, by the preset and toolc.yaml, and what is wrong with its `lint` key. */
export class Settings {
  readonly findings: Finding[] = [];
  /** The last to apply wins. */
  readonly #layers: Layer[] = [];

  constructor({ sources, config, tools, names }: ToolSet, rulebook: Rulebook, preset: Preset | undefined) {
    const { rules = {}, overrides = [], sets = {}, budget } = config.lint;
    const at = placeIn(configFile(sources), "lint");
    const isStrict = (preset ?? config.lint.preset) === "strict";
    const levels: Layer["levels"] = new Map();
    for (const rule of rulebook.values()) levels.set(rule.name, rule.preset && !isStrict ? "off" : "on");
    // Setting a budget is asking for its rule.
    if (budget?.tool) levels.set("tool-over-budget", "on");
    this.#layers.push({ applies: () => true, levels });
    const add = (given: Record<string, Level>, place: Origin, applies: Layer["applies"]): void => {
      this.#layers.push({ applies, levels: new Map(Object.entries(given)) });
      for (const name of Object.keys(given).filter((name) => !rulebook.has(name)))
        this.findings.push(onKey(misnamedRule(name, below(place, name), rulebook)));
    };
    add(rules, below(at, "rules"), () => true);
    for (const [index, { paths, rules }] of overrides.entries()) {
      const patterns = paths.map(patternOf);
      add(rules, below(at, "overrides", index, "rules"), (file) => patterns.some((one) => one.test(file)));
    }
    for (const [set, members] of tools.length > 0 ? Object.entries(sets) : []) {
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

  /** Undefined for a code that is no rule's. */
  levelOf(rule: string, file: string): Level | "on" | undefined {
    return this.#layers
      .findLast(({ levels, applies }) => levels.has(rule) && applies(file))
      ?.levels.get(rule);
  }

  /** Whether a rule is on for any file. */
  isOn(rule: string): boolean {
    const [preset, all, ...some] = this.#layers.map(({ levels }) => levels.get(rule));
    return [all ?? preset, ...some].some((level) => level && level !== "off");
  }
}

/** `*` stays within one name and `**` does not. A folder stands for all that is below it. */
function patternOf(path: string): RegExp {
  const clean = posix.normalize(`${path.replaceAll("\\", "/")}/`).replace(/^\.\/$/, "**/");
  const wild: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*" };
  const source = clean.slice(0, -1).replace(/\*\*\/|\*\*?|[^\w/]/g, (sign) => wild[sign] ?? `\\${sign}`);
  return new RegExp(`^${source}(?:/|$)`);
}
