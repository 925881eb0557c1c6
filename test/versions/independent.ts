// A sampler and a judge that share no code with the product: they read raw JSON Schema, with stock ajv.
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

export function judgeOf(schema) {
  const ajv = new Ajv2020({
    strict: false,
    allErrors: true,
    logger: false,
    ownProperties: true,
    multipleOfPrecision: 8,
  });
  addFormats(ajv);
  const { $schema: _, ...rest } = schema;
  return ajv.compile(rest);
}

/** The contract's rule, for schemas without allOf: an object that lists properties takes no others. */
export function closed(schema, isRoot = true) {
  if (typeof schema !== "object" || schema === null) return schema;
  const copy = { ...schema };
  const inner = (part) => closed(part, false);
  for (const key of ["properties", "$defs", "definitions"]) {
    if (copy[key])
      copy[key] = Object.fromEntries(Object.entries(copy[key]).map(([name, part]) => [name, inner(part)]));
  }
  for (const key of ["anyOf", "oneOf"]) if (copy[key]) copy[key] = copy[key].map(inner);
  for (const key of ["items", "additionalProperties"]) if (key in copy) copy[key] = inner(copy[key]);
  if (isRoot || Object.keys(copy.properties ?? {}).length > 0) copy.additionalProperties ??= false;
  return copy;
}

export function generator(seed) {
  let state = seed * 2654435761 + 1;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return { next, below, pick: (items) => items[below(items.length)] };
}

const TEXTS = [
  "",
  "a",
  "x",
  "y",
  "ab",
  "abc",
  "A b",
  "12",
  "null",
  "é😀",
  "a/b",
  "p1",
  "z".repeat(41),
  "w".repeat(300),
];
const FORMATTED = {
  date: ["2024-02-29"],
  "date-time": ["2024-02-29T10:00:00Z"],
  uri: ["https://example.com/a", "urn:a:b"],
  email: ["a@example.com"],
  uuid: ["123e4567-e89b-42d3-a456-426614174000"],
};
const NUMBERS = [0, 1, -1, 2, 3, 7, 0.5, 2.5, -0.25, 50, 101, 1000, 1e6, -1e6];
const TYPES = ["string", "number", "boolean", "null", "array", "object"];

/** A value that is likely to fit. The judge says whether it does. */
export function draw(schema, random, root = schema, depth = 0) {
  const { pick, below, next } = random;
  const inner = (part) => draw(part ?? {}, random, root, depth + 1);
  if (typeof schema !== "object") return inner({});
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  if ($ref) {
    const target = $ref
      .split("/")
      .slice(1)
      .reduce((node, key) => node[key], root);
    return depth > 12 ? null : inner({ ...target, ...own });
  }
  const mixed = allOf ?? ((anyOf ?? oneOf) && [pick(anyOf ?? oneOf)]);
  if (mixed) {
    const join = (a, b) => ({
      ...a,
      ...b,
      properties: { ...a.properties, ...b.properties },
      required: [...(a.required ?? []), ...(b.required ?? [])],
    });
    return draw(mixed.reduce(join, own), random, root, depth);
  }
  if ("const" in schema) return schema.const;
  if (schema.enum) return pick(schema.enum);

  const type = pick([schema.type ?? (depth > 4 ? TYPES.slice(0, 4) : TYPES)].flat());
  const near = (...limits) =>
    limits.filter((limit) => typeof limit === "number").flatMap((n) => [n, n + 1, n - 1]);
  if (type === "null") return null;
  if (type === "boolean") return next() < 0.5;
  if (type === "string") {
    const sized = near(schema.minLength, schema.maxLength).map((length) => "a".repeat(Math.max(0, length)));
    return pick(FORMATTED[schema.format] ?? [...TEXTS, ...sized]);
  }
  if (type === "number" || type === "integer") {
    const all = [
      ...NUMBERS,
      ...near(schema.minimum, schema.maximum, schema.exclusiveMinimum, schema.exclusiveMaximum),
    ];
    const fits = (n) => n >= (schema.minimum ?? n) && n <= (schema.maximum ?? n);
    return pick(all.filter((n) => fits(n) && (type === "number" || Number.isInteger(n)))) ?? 0;
  }
  if (type === "array") {
    const length =
      depth > 5 ? 0 : pick([0, 1, 1, 2, 3, ...near(schema.minItems, schema.maxItems).filter((n) => n < 120)]);
    return Array.from({ length: Math.max(length, schema.minItems ?? 0) }, (_, index) =>
      inner(schema.prefixItems?.[index] ?? schema.items),
    );
  }
  const eagerness = depth > 6 ? 0 : pick([0.1, 0.5, 0.9]);
  const entries = Object.entries(schema.properties ?? {})
    .filter(([name]) => schema.required?.includes(name) || next() < eagerness)
    .map(([name, part]) => [name, inner(part)]);
  const isOpen = schema.additionalProperties ?? entries.length === 0;
  if (isOpen && depth < 6 && below(3) === 0)
    entries.unshift([pick(["other", "a", "b", "p1"]), inner(schema.additionalProperties)]);
  return Object.fromEntries(entries);
}
