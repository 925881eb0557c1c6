import fc from "fast-check";

const NAMES = [
  "a",
  "b",
  "kind",
  "value",
  "key",
  "a-b",
  "a_b",
  "$x",
  "type",
  "constructor",
  "other_keys",
  "item_1",
  "名",
];
const name = fc.constantFrom(...NAMES);
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const withType = (type, fields) => some(fields).map((keywords) => ({ type, ...keywords }));

const scalar = fc.oneof(
  withType("string", { minLength: fc.nat(2), maxLength: fc.integer({ min: 2, max: 40 }) }),
  fc.constantFrom(
    { type: "string", pattern: "^[a-c]+$" },
    { type: "string", pattern: "^(?!x)\\w{2}$" },
    { type: "string", format: "date" },
    { type: "string", format: "uri" },
    { type: "string", default: "d" },
    { type: ["string", "null"] },
    { type: ["integer", "null"], default: null },
    { type: ["integer", "null"], default: 3 },
    { type: ["object", "null"] },
    { type: ["string", "object", "array"] },
    { type: "number", multipleOf: 0.01, exclusiveMinimum: 0 },
    { type: "boolean" },
    { type: "null" },
    { type: "object" },
    { const: true },
    { minimum: 2 },
    {},
  ),
  withType("integer", { minimum: fc.integer({ min: -5, max: 5 }), maximum: fc.integer({ min: 5, max: 50 }) }),
  fc
    .subarray(["x", "y", "null", 1, 2.5, null, false, [1], { a: 1 }], { minLength: 1, maxLength: 3 })
    .map((members) => ({ enum: members })),
  fc.constantFrom("x", "y").map((tag) => ({ const: tag })),
);

function objectOf(part) {
  const fields = fc.uniqueArray(fc.tuple(name, part, fc.boolean()), {
    selector: ([key]) => key,
    maxLength: 3,
  });
  const openness = fc.oneof(
    { weight: 6, arbitrary: fc.constant({}) },
    fc.constant({ additionalProperties: true }),
    part.map((values) => ({ additionalProperties: values })),
    part.map((values) => ({ patternProperties: { "^p\\d": values } })),
    fc.tuple(part, part).map(([a, b]) => ({ patternProperties: { "^p\\d": a }, additionalProperties: b })),
  );
  return fc.tuple(fields, openness, fc.nat(14)).map(([entries, open, rule]) => {
    const [first, second] = entries.map(([key]) => key);
    const rules = second && [
      { anyOf: [{ required: [first] }, { required: [second] }] },
      { oneOf: [{ required: [first] }, { required: [second] }] },
      { dependentRequired: { [first]: [second] } },
      {
        if: { required: [first] },
        then: { properties: { extra: { type: "integer" } }, required: ["extra"] },
      },
      { minProperties: 1 },
    ];
    return {
      type: "object",
      properties: Object.fromEntries(entries.map(([key, schema]) => [key, schema])),
      required: entries.filter(([, , required]) => required).map(([key]) => key),
      ...open,
      ...rules?.[rule],
    };
  });
}

const several = (part) => fc.array(part, { minLength: 2, maxLength: 3 });

function schemaOf(depth) {
  if (depth === 0) return scalar;
  const part = schemaOf(depth - 1);
  return fc.oneof(
    { weight: 4, arbitrary: scalar },
    { weight: 4, arbitrary: objectOf(part) },
    {
      weight: 2,
      arbitrary: fc
        .tuple(part, some({ minItems: fc.nat(2), uniqueItems: fc.boolean() }))
        .map(([items, more]) => ({ type: "array", items, ...more })),
    },
    fc
      .tuple(several(part), some({ items: fc.oneof(fc.constant(false), part), minItems: fc.nat(2) }))
      .map(([prefixItems, more]) => ({ type: "array", prefixItems, ...more })),
    { weight: 3, arbitrary: several(part).map((anyOf) => ({ anyOf })) },
    several(part).map((oneOf) => ({ oneOf })),
    several(objectOf(part)).map((allOf) => ({ allOf })),
    fc.constantFrom(
      { type: "array", items: { $ref: "#/$defs/Tree" } },
      { anyOf: [{ $ref: "#/$defs/Tree" }, { type: "null" }] },
    ),
  );
}

/** Inputs that use every form that some dialect lacks. A few are contradictory: leave those out. */
export function randomInputs(depth = 2) {
  const object = objectOf(schemaOf(depth));
  const root = fc.oneof(
    { weight: 6, arbitrary: object },
    several(object).map((anyOf) => ({ anyOf })),
    several(object).map((oneOf) => ({ oneOf })),
  );
  return fc.tuple(root, objectOf(schemaOf(1))).map(([input, tree]) => {
    const properties = { ...tree.properties, next: { $ref: "#/$defs/Tree" } };
    return { ...input, $defs: { Tree: { ...tree, properties } } };
  });
}
