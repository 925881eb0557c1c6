import type { ObjectSchema, Origin, Property, Schema } from "../../runtime/core/schema.js";
import { compilePattern } from "../../runtime/values/pattern.js";
import { below, error, suggest } from "../diagnostics/finding.js";
import { isPresenceRule } from "./build-rules.js";
import { type Building, type Conjunction, defined, includedBy, strictest } from "./conjunction.js";
import { type Raw, valuesOf } from "./raw.js";

/** A schema for the keys that some parts neither declare nor match. */
interface Remainder {
  schema: Raw;
  of: Raw[];
}

export function buildObject(building: Building, conjunction: Conjunction): ObjectSchema {
  const { parts, conditional, setting } = conjunction;
  const inner = { inRule: setting.inRule };
  const remainders = remaindersOf(parts, conditional);
  const names = new Set(namesIn(parts));
  const conditionalNames = namesIn(conditional).filter((name) => !names.has(name));
  const required = new Set(valuesOf(parts, "required").flat());

  const lists = names.size > 0;
  const closes = building.closesObjects && !setting.inRule && (lists || setting.isArguments === true);
  const says = parts.some(({ keywords }) => keywords.additionalProperties ?? keywords.unevaluatedProperties);
  const others = remainders.map(({ schema }) => schema);
  const additional: Schema =
    closes && !says
      ? { kind: "never" }
      : building.build(others, inner, valuesOf(conditional, "additionalProperties"));

  const properties: Property[] = [];
  for (const name of new Set([...names, ...conditionalNames, ...required])) {
    const raws = rawsOfKey(parts, remainders, name);
    const offered = valuesOf(conditional, "properties").flatMap((map) => map.get(name) ?? []);
    const onlyOffered = raws.length === 0 && offered.length > 0 && additional.kind === "never";
    const schema = onlyOffered ? anyOfOffers(building, offered) : building.build(raws, inner, offered);
    if (
      schema.kind === "never" &&
      additional.kind === "never" &&
      !required.has(name) &&
      !matches(parts, name)
    )
      continue;
    properties.push(required.has(name) ? { name, required: true, schema } : { name, schema });
  }

  const patterns = [...new Set(valuesOf(parts, "patternProperties").flatMap((map) => [...map.keys()]))].map(
    (pattern) => ({ pattern, schema: building.build(rawsOfPattern(parts, remainders, pattern), inner) }),
  );
  if (building.closesObjects && !setting.inRule) {
    checkRequired(
      building,
      conjunction,
      new Set([...names, ...conditionalNames]),
      additional.kind === "never",
    );
  }
  return defined<ObjectSchema>({
    kind: "object",
    properties,
    patterns: patterns.length > 0 ? patterns : undefined,
    additional: additional.kind === "never" ? undefined : additional,
    minProperties: strictest(valuesOf(parts, "minProperties"), Math.max) || undefined,
    maxProperties: strictest(valuesOf(parts, "maxProperties"), Math.min),
  });
}

function namesIn(parts: Raw[]): string[] {
  return valuesOf(parts, "properties").flatMap((map) => [...map.keys()]);
}

function matching(parts: Raw[], name: string): Raw[] {
  return valuesOf(parts, "patternProperties").flatMap((map) =>
    [...map].flatMap(([pattern, raw]) => (compilePattern(pattern).test(name) ? raw : [])),
  );
}

function matches(parts: Raw[], name: string): boolean {
  return matching(parts, name).length > 0;
}

function remaindersOf(parts: Raw[], conditional: Raw[]): Remainder[] {
  return parts.flatMap((part): Remainder[] => {
    const { additionalProperties, unevaluatedProperties } = part.keywords;
    if (additionalProperties) return [{ schema: additionalProperties, of: [part] }];
    if (!unevaluatedProperties) return [];
    const included = includedBy(part, parts);
    const allEvaluated = included
      .slice(1)
      .some(({ keywords }) => keywords.additionalProperties ?? keywords.unevaluatedProperties);
    return allEvaluated ? [] : [{ schema: unevaluatedProperties, of: [...included, ...conditional] }];
  });
}

function rawsOfKey(parts: Raw[], remainders: Remainder[], name: string): Raw[] {
  const declared = (among: Raw[]): Raw[] => [
    ...valuesOf(among, "properties").flatMap((map) => map.get(name) ?? []),
    ...matching(among, name),
  ];
  return [
    ...declared(parts),
    ...remainders.filter(({ of }) => declared(of).length === 0).map(({ schema }) => schema),
  ];
}

function rawsOfPattern(parts: Raw[], remainders: Remainder[], pattern: string): Raw[] {
  const declared = (among: Raw[]): Raw[] =>
    valuesOf(among, "patternProperties").flatMap((map) => map.get(pattern) ?? []);
  return [
    ...declared(parts),
    ...remainders.filter(({ of }) => declared(of).length === 0).map(({ schema }) => schema),
  ];
}

/** A property that only conditions declare takes what any of them gives it, but no default. */
function anyOfOffers(building: Building, offered: Raw[]): Schema {
  const branches = offered.map((raw) => building.build([raw], { inRule: false }));
  const [first] = branches as [Schema];
  if (branches.length > 1) return { kind: "union", branches, origin: (offered[0] as Raw).origin };
  const { default: _, ...schema } = first;
  return schema;
}

function checkRequired(
  building: Building,
  conjunction: Conjunction,
  declared: Set<string>,
  closed: boolean,
): void {
  const check = (names: string[] | undefined, list: Origin): void => {
    for (const [index, name] of (names ?? []).entries()) {
      if (declared.has(name) || matches(conjunction.parts, name)) continue;
      const remedy = suggest(name, declared, "Declare it under properties, or remove it from this list.");
      const message = `${JSON.stringify(name)} is required, but is not among the object's properties.`;
      building.findings.push(error("undeclared-required", below(list, index), message, remedy));
    }
  };
  const asking = [...conjunction.parts];
  // A rule that asks a closed object for a key that it lacks can never be met.
  if (closed) {
    const choices = [...valuesOf(asking, "anyOf"), ...valuesOf(asking, "oneOf")];
    asking.push(...conjunction.conditional, ...choices.filter(isPresenceRule).flat());
  }
  for (const { keywords, origin } of asking) {
    check(keywords.required, below(origin, "required"));
    for (const [key, names] of Object.entries((closed && keywords.dependentRequired) || {})) {
      check(names, below(origin, "dependentRequired", key));
    }
  }
}
