import fc from "fast-check";
import { expect, test } from "vitest";
import { compare } from "../../generator/compare/compare.js";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { applyDefaults } from "../../runtime/values/defaults.js";
import { seededRandom } from "../../runtime/values/random.js";
import { sampleValue } from "../../runtime/values/sample.js";
import { applyShim, PlaceTaken } from "../../runtime/values/shim.js";
import { planShim } from "../../runtime/values/shim-plan.js";
import { randomInputs } from "../support/random-schemas.js";
import { readSchema } from "../support/schemas.js";
import { draw, generator } from "./independent.js";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 150);
const seed = Number(process.env.PROPERTY_SEED ?? 5);

/** Every schema inside a schema, with its path where it has one. */
function nodesOf(schema, path = "") {
  if (typeof schema !== "object") return [];
  const field = (name) => `${path}${path && "."}${name}`;
  const inner = [
    ...Object.entries(schema.properties ?? {}).map(([name, part]) => [part, field(name)]),
    ...["anyOf", "oneOf", "allOf"].flatMap((key) => (schema[key] ?? []).map((part) => [part, path])),
    ...[schema.items, ...(schema.prefixItems ?? [])].map((part) => [part, `${path}[]`]),
    [schema.additionalProperties, field("*")],
    [schema.$defs?.Tree, "next"],
  ];
  return [{ node: schema, field, path }, ...inner.flatMap(([part, at]) => nodesOf(part, at))];
}

const LIMITS = {
  string: [
    { minLength: 1 },
    { maxLength: 3 },
    { pattern: "^[a-z]*$" },
    { pattern: "^\\w{1,2}$" },
    { format: "date" },
    { not: { const: "a" } },
  ],
  integer: [{ minimum: 0 }, { maximum: 7 }, { multipleOf: 2 }, { type: "number" }, { exclusiveMinimum: -5 }],
  number: [{ type: "integer" }, { multipleOf: 0.005 }, { minimum: 0 }],
  array: [
    { minItems: 1 },
    { maxItems: 2 },
    { uniqueItems: true },
    { contains: { type: "string" } },
    { contains: {}, maxContains: 2 },
  ],
  object: [
    { additionalProperties: true },
    { additionalProperties: false },
    { maxProperties: 2 },
    { minProperties: 1 },
    { propertyNames: { maxLength: 9 } },
  ],
};

function takeField(node, name) {
  const [schema, required] = [node.properties[name], node.required?.includes(name)];
  delete node.properties[name];
  node.required = node.required?.filter((other) => other !== name) ?? [];
  return { schema, required };
}

function putField(node, name, { schema, required }) {
  node.properties = { ...node.properties, [name]: schema };
  if (required) node.required = [...new Set([...(node.required ?? []), name])];
}

/** Each edits one node, and may answer the step that goes with the edit. */
const EDITS = [
  ({ node }, { pick }) => void Object.assign(node, pick(LIMITS[node.type] ?? [{}])),
  ({ node }, { pick }) => void delete node[pick(Object.keys(node).filter((key) => key !== "$defs"))],
  ({ node }) => void (node.oneOf && Object.assign(node, { anyOf: node.oneOf }) && delete node.oneOf),
  ({ node }) => void (node.anyOf && Object.assign(node, { oneOf: node.anyOf }) && delete node.anyOf),
  ({ node }, { pick }) =>
    void (node.anyOf ?? node.oneOf)?.reverse().push(pick([{ type: "null" }, { type: "string" }])),
  ({ node }, _, name) =>
    void (name && putField(node, name, { ...takeField(node, name), required: !node.required.length })),
  ({ node, field }, _, name) => {
    if (!name) return undefined;
    takeField(node, name);
    return { step: "drop", field: field(name) };
  },
  ({ node, field }, { pick }, name) => {
    if (!name) return undefined;
    const to = pick(["fresh", "fresh", "a", "p1"]);
    if (to === name) return undefined;
    putField(node, to, takeField(node, name));
    return { step: "rename", from: field(name), to: field(to) };
  },
  ({ node, field }, { pick }, name) => {
    if (!name) return undefined;
    const [taken, box] = [takeField(node, name), pick(["box", name, "a"])];
    const schema = node.properties[box]?.properties ? node.properties[box] : { type: "object" };
    putField(schema, "inner", taken);
    putField(node, box, { schema, required: taken.required });
    return { step: "rename", from: field(name), to: field(`${box}.inner`) };
  },
  ({ node, field }, { pick }, name) => {
    const child = pick(Object.keys(node.properties?.[name]?.properties ?? {}));
    if (!child) return undefined;
    const to = pick(["out", name]);
    const { schema } = takeField(node.properties[name], child);
    putField(node, to, { schema, required: false });
    return { step: "rename", from: field(`${name}.${child}`), to: field(to) };
  },
  ({ node, field }, { pick }, name) => {
    if (!name) return undefined;
    const to = pick(["added", "added", name]);
    putField(node, to, { schema: node.properties[to] ?? { type: "integer" }, required: true });
    return { step: "set", field: field(to), value: pick([1, 1, "x"]) };
  },
  ({ node, path }, { pick }) => {
    if (!node.enum) return undefined;
    const [from, to] = [node.enum[0], pick(["z", "y", 9])];
    node.enum = [...new Set([...node.enum.slice(1), to])];
    return { step: "map", field: path || ".", values: [{ from, to }] };
  },
];

function edited(before, random) {
  const after = JSON.parse(JSON.stringify(before));
  const changes = [];
  for (let left = 1 + random.below(3), tries = 40; left > 0 && tries > 0; tries--) {
    const text = JSON.stringify(after);
    const site = random.pick(nodesOf(after));
    const step = random.pick(EDITS)(site, random, random.pick(Object.keys(site.node.properties ?? {})));
    if (step) changes.push({ in: "input", ...step });
    if (JSON.stringify(after) !== text) left--;
  }
  return { after, changes };
}

function arrives(passage, shim, value) {
  try {
    const upgraded = shim
      ? applyShim(shim, applyDefaults(validatorFor(passage.source), value), () => null)
      : value;
    return validatorFor(passage.target).accepts(upgraded);
  } catch (error) {
    if (error instanceof PlaceTaken) return false;
    throw error;
  }
}

test.each([
  ["edits in place", false],
  ["new versions with steps", true],
])(
  "over random %s, no sampled input is refused after a yes, and every witness is true",
  (_, withSteps) => {
    const tally = { yes: 0, no: 0, undecided: 0 };
    const property = fc.property(randomInputs(), fc.nat(), (before, salt) => {
      const random = generator(salt);
      const { after, changes } = edited(before, random);
      const [source, target] = [before, after].map((schema) => readSchema(schema));
      fc.pre(source.findings.length + target.findings.length === 0);
      const passage = { side: "input", source: source.document, target: target.document };
      const shim = withSteps ? planShim(changes, passage) : undefined;
      const result = compare(passage, shim);
      tally[result.verdict]++;
      const story = JSON.stringify({ before, after, changes: withSteps && changes });

      const old = validatorFor(passage.source);
      for (const { witness } of result.refusals ?? []) {
        expect(old.accepts(witness) && !arrives(passage, shim, witness), story).toBe(true);
      }
      if (result.verdict !== "yes") return;
      const sampler = seededRandom(salt);
      const values = Array.from({ length: 60 }, () => [
        draw(before, random),
        sampleValue(old, sampler),
      ]).flat();
      const refused = values.find(
        (value) => value !== undefined && old.accepts(value) && !arrives(passage, shim, value),
      );
      expect(refused, story).toBeUndefined();
    });
    fc.assert(property, { seed, numRuns: RUNS, endOnFailure: true });
    expect(Math.min(tally.yes, tally.no)).toBeGreaterThan(RUNS / 5);
    expect(tally.undecided).toBeLessThan(RUNS / 25);
  },
  600_000,
);
