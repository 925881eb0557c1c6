import type { Json, JsonType } from "../../runtime/core/json.js";
import type { ObjectSchema, Schema } from "../../runtime/core/schema.js";
import { isFreeForm } from "../../runtime/values/schema-tree.js";
import type { Building, RuleOrVerdict } from "./conjunction.js";
import type { Raw } from "./raw.js";

const ANY: Schema = { kind: "any" };
const PRESENCE_KEYWORDS = new Set(["required", "not", "type", "title", "description", "$comment"]);

/**
 * Whether a union only says which keys must be there, as in "a label or a number of seats". That is a rule
 * about one object, not a choice between shapes.
 */
export function isPresenceRule(branches: Raw[]): boolean {
  return (
    branches.some(({ keywords }) => keywords.required) &&
    branches.every(
      ({ keywords }) =>
        (keywords.type ?? "object") === "object" &&
        Object.keys(keywords).every((name) => PRESENCE_KEYWORDS.has(name)),
    )
  );
}

/** The conditions that one part puts on values of one type, beyond their shape. */
export function buildRules(building: Building, { keywords }: Raw, type: JsonType): RuleOrVerdict[] {
  const about = (raw: Raw | undefined, subject?: JsonType): Schema => {
    const schema = raw ? building.build([raw], { inRule: true, ...(subject && { type: subject }) }) : ANY;
    return subject && asksOnlyForItsType(schema) ? ANY : schema;
  };
  const rules: RuleOrVerdict[] = [];
  if (keywords.not) rules.push(negation(about(keywords.not, type)));
  if (keywords.if && (keywords.then || keywords.else)) {
    rules.push(conditional(about(keywords.if, type), about(keywords.then, type), about(keywords.else, type)));
  }
  for (const rule of ["anyOf", "oneOf"] as const) {
    const branches = keywords[rule];
    if (branches && isPresenceRule(branches))
      rules.push(
        choice(
          rule,
          branches.map((raw) => about(raw, type)),
        ),
      );
  }
  if (type === "array" && keywords.contains) {
    const { minContains: min = 1, maxContains: max } = keywords;
    const most = max === undefined ? {} : { max };
    rules.push(
      (min === 0 && max === undefined) || {
        rule: "contains",
        schema: about(keywords.contains),
        min,
        ...most,
      },
    );
  }
  if (type !== "object") return rules;

  const names = about(keywords.propertyNames, "string");
  if (names.kind !== "any") rules.push({ rule: "propertyNames", schema: names });
  for (const [key, needed] of Object.entries(keywords.dependentRequired ?? {})) {
    rules.push(needed.length === 0 || conditional(requiring([key]), requiring(needed), ANY));
  }
  for (const [key, raw] of keywords.dependentSchemas ?? []) {
    rules.push(conditional(requiring([key]), about(raw, type), ANY));
  }
  return rules;
}

export function enumRule(members: Json[] | undefined): RuleOrVerdict {
  return members ? { rule: "enum", values: members } : true;
}

function asksOnlyForItsType(schema: Schema): boolean {
  if (schema.kind === "never" || schema.kind === "ref" || schema.kind === "union") return false;
  const keys = Object.keys(schema).length;
  if (schema.kind === "object") return keys === 3 && isFreeForm(schema);
  return schema.kind === "array" ? keys === 2 && schema.items.kind === "any" : keys === 1;
}

function requiring(names: string[]): ObjectSchema {
  const properties = [...new Set(names)].map((name) => ({ name, required: true as const, schema: ANY }));
  return { kind: "object", properties, additional: ANY };
}

function always(schema: Schema): RuleOrVerdict {
  return schema.kind === "any" || (schema.kind !== "never" && { rule: "also", schema });
}

function negation(schema: Schema): RuleOrVerdict {
  return schema.kind === "never" || (schema.kind !== "any" && { rule: "not", schema });
}

function conditional(condition: Schema, consequent: Schema, alternative: Schema): RuleOrVerdict {
  if (condition.kind === "any") return always(consequent);
  if (condition.kind === "never") return always(alternative);
  if (alternative.kind === "any" && consequent.kind === "never") return negation(condition);
  return (
    (consequent.kind === "any" && alternative.kind === "any") || {
      rule: "if",
      condition,
      consequent,
      alternative,
    }
  );
}

function choice(rule: "anyOf" | "oneOf", all: Schema[]): RuleOrVerdict {
  const schemas = all.filter(({ kind }) => kind !== "never");
  const certain = schemas.filter(({ kind }) => kind === "any").length;
  if (schemas.length === 0 || (rule === "oneOf" && certain > 1)) return false;
  return (certain > 0 && (rule === "anyOf" || schemas.length === 1)) || { rule, schemas };
}
