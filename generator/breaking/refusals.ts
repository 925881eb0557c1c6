import type { Origin } from "../../runtime/core/schema.js";
import { describeRule, describeSchema, listOf } from "../../runtime/values/describe.js";
import { formatPath } from "../../runtime/values/path.js";
import type { Problem } from "../../runtime/values/problems.js";
import type { Passage } from "../../runtime/values/shim-plan.js";
import { pathOfPlace } from "../compare/compare.js";
import { below } from "../diagnostics/finding.js";

interface Explanation {
  /** The path of the field at fault. */
  field: string;
  /** What the target says of it, with no capital or full stop. */
  demand: string;
  /** Where the target says so. */
  at: Origin | undefined;
}

export function explainProblem(passage: Passage, problem: Problem): Explanation {
  const { place, keyword, schema, rule } = problem;
  const path = pathOfPlace(passage, place);
  const field = formatPath(path);
  const subject = path.length === 0 ? `the ${passage.side}` : `\`${field}\``;
  const { origin } = schema;
  if (keyword === "required") return { field, demand: `${subject} is required`, at: origin };
  if (keyword === "additionalProperties" || keyword === "never") {
    const demand =
      path.at(-1) === "values" ? `other keys (${subject}) are not allowed` : `${subject} is not allowed`;
    return { field, demand, at: origin };
  }
  if (keyword === "oneOf")
    return { field, demand: `${subject} must fit only one branch of its oneOf`, at: origin };
  if (rule) return { field, demand: `${subject} has the rule "${describeRule(rule)}"`, at: origin };
  return {
    field,
    demand: `${subject} must be ${describeSchema(schema)}`,
    at: origin && below(origin, keyword),
  };
}

/** The end of a sentence that says that a comparison is undecided. */
export function inDoubt(fields: readonly string[]): string {
  const names = fields.map((key) => `\`${formatPath([{ key }])}\``);
  return names.length === 0 ? "." : `: the doubt is in ${listOf(names, "and")}.`;
}
