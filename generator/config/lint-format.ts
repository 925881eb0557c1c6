import type { Shape } from "../load/check-shape.js";
import { choice, mapping, text } from "../load/shapes.js";

const LEVELS = ["off", "warning", "error"] as const;
export type Level = (typeof LEVELS)[number];

export const PRESETS = ["default", "strict"] as const;
export type Preset = (typeof PRESETS)[number];

export const BASELINE_ACTIONS = ["write", "prune", "ignore"] as const;

/** The `lint` key of toolc.yaml. The names of rules and tools in it are checked by `toolc lint`. */
export interface LintConfig {
  preset?: Preset;
  modules?: string[];
  rules?: Record<string, Level>;
  overrides?: { paths: string[]; rules: Record<string, Level> }[];
  budget?: Partial<Budget>;
  sets?: Record<string, string[]>;
}

/** In estimated tokens. */
export interface Budget {
  tool: number;
  set: number;
}

export const DEFAULT_BUDGET: Budget = { tool: 1000, set: 20_000 };

const RULES: Shape = {
  description: "By the name of a rule, its severity. A rule that is named is on, whatever the preset.",
  type: "object",
  additionalProperties: { type: "string", enum: LEVELS },
};

const texts = (description: string, item: string): Shape => ({
  description,
  type: "array",
  items: text(item),
  minItems: 1,
  uniqueItems: true,
});

const tokens = (description: string, key: keyof Budget): Shape => ({
  description,
  type: "integer",
  minimum: 1,
  default: DEFAULT_BUDGET[key],
});

export const LINT_FORMAT = mapping("The settings of `toolc lint`.", [], {
  preset: { ...choice("Which rules are on. `strict` adds house style.", PRESETS), default: "default" },
  modules: texts("Modules that export rules of your own. Lint runs them.", "A path from the project's root."),
  rules: RULES,
  overrides: {
    description: "Severities for some files only. A later entry wins.",
    type: "array",
    items: mapping("Severities for the files that match.", ["paths", "rules"], {
      paths: texts("Files or folders, from the project's root.", "A path, in which `*` and `**` may stand."),
      rules: RULES,
    }),
  },
  budget: mapping("How many tokens the tools' definitions may take, by toolc's estimate.", [], {
    tool: tokens("For one tool.", "tool"),
    set: tokens("For all the tools of one request.", "set"),
  }),
  sets: {
    description: "By a name of your choice, the tools that go into one request. Default: one set of all.",
    type: "object",
    additionalProperties: texts("The tools of this set.", "The name of a tool."),
  },
});
