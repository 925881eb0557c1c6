import { expect, test } from "vitest";
import { api, imported, json, object, operation, ref, text } from "./support.js";

const taking = (field, schemas) => operation("POST /a", { requestBody: json(object({ field })) }, schemas);
const giving = (schema) => ({ responses: { 200: json(schema) } });

test("readOnly fields are no input and writeOnly ones no output, in files of their own", async () => {
  const User = object(
    { id: { ...text, readOnly: true }, name: text, pin: { ...text, writeOnly: true } },
    { required: ["id", "pin"] },
  );
  const { read, input, output } = await operation(
    "POST /a",
    { requestBody: json(object({ user: ref("User") })), ...giving(ref("User")) },
    { User },
  );
  expect([input.properties.user, output]).toEqual([
    { $ref: "../_shop/input/User.yaml" },
    { $ref: "../_shop/output/User.yaml" },
  ]);
  expect(read("contracts/_shop/input/User.yaml")).toEqual(
    object({ name: text, pin: { ...text, "x-sensitive": true } }, { required: ["pin"] }),
  );
  expect(read("contracts/_shop/output/User.yaml")).toEqual(
    object({ id: text, name: text }, { required: ["id"] }),
  );
});

test("credentials and card data are marked, and tokens for paging are not", async () => {
  const secret = {
    word: { ...text, format: "password" },
    clientSecret: text,
    api_key: text,
    token: text,
    number: text,
    cvc: text,
  };
  const plain = { page_token: text, next_token: text, has_password: { type: "boolean" }, key: text };
  const { input } = await operation("POST /a", { requestBody: json(object({ ...secret, ...plain })) });
  expect(Object.keys(input.properties).filter((name) => input.properties[name]["x-sensitive"])).toEqual(
    Object.keys(secret),
  );
});

test("the server's default and an unknown format are said in prose", async () => {
  const { input } = await taking({ ...text, description: "The zone", default: "UTC", format: "timezone" });
  expect(input.properties.field).toEqual({
    ...text,
    description: "The zone. Format: timezone. Default: `UTC`.",
  });
});

test("a union of named constants is an enum", async () => {
  const { input } = await taking({
    type: "integer",
    oneOf: [
      { const: 0, title: "TEXT" },
      { const: 2, title: "VOICE" },
    ],
  });
  expect(input.properties.field).toEqual({
    type: "integer",
    enum: [0, 2],
    description: "0: TEXT, 2: VOICE.",
  });
});

const closed = (properties, more) => object(properties, { additionalProperties: false, ...more });
const Pet = object(
  { kind: text, name: text },
  { required: ["kind"], discriminator: { propertyName: "kind" } },
);
const Cat = { allOf: [ref("Pet"), object({ lives: text })] };
const Dog = { allOf: [ref("Pet"), object({ breed: text })] };
const tagged = {
  oneOf: [ref("Cat"), ref("Dog")],
  discriminator: { propertyName: "kind", mapping: { cat: "Cat", dog: "#/components/schemas/Dog" } },
};

test.each([
  [
    "closed objects in an allOf",
    { allOf: [closed({ a: text }), closed({ b: text })] },
    {},
    [{ a: "", b: "" }],
    [{ c: "" }],
  ],
  [
    "a required readOnly field of another part",
    { allOf: [ref("A"), { required: ["id"] }] },
    { A: object({ id: { readOnly: true }, a: text }) },
    [{}],
    [{ id: 1 }],
  ],
  [
    "a nullable reference",
    { allOf: [ref("A")], nullable: true },
    { A: object({ a: ref("A") }) },
    [null, { a: {} }],
    [{ a: null }],
  ],
  ["a nullable enum", { ...text, enum: ["a"], nullable: true }, {}, [null, "a"], ["b"]],
  ["Optional[str]", { anyOf: [{ ...text, maxLength: 1 }, { type: "null" }] }, {}, [null, "a"], ["ab"]],
  ["an enum that outgrew its limit", { ...text, enum: ["a", "long"], maxLength: 1 }, {}, ["long"], ["b"]],
  [
    "overlapping branches",
    { oneOf: [object({ a: text }), object({ a: text, b: text })] },
    {},
    [{ a: "" }],
    [{ c: "" }],
  ],
  [
    "branches that may be mixed",
    { anyOf: [object({ a: text }), object({ b: text })] },
    {},
    [{ a: "", b: "" }],
    [{ c: "" }],
  ],
  [
    "a rule of presence",
    object({ a: text, b: text }, { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
    {},
    [{ a: "" }],
    [{}, { a: "", b: "" }],
  ],
  [
    "a mapping",
    tagged,
    { Pet, Cat, Dog },
    [{ kind: "cat", lives: "9" }],
    [{ kind: "dog", lives: "9" }, { kind: "cow" }],
  ],
  [
    "a discriminator with a default",
    { oneOf: [ref("A"), ref("B")], discriminator: { propertyName: "kind" } },
    { A: object({ kind: { const: "a", default: "a" } }), B: object({ kind: { const: "b", default: "b" } }) },
    [{ kind: "b" }],
    [{}],
  ],
  [
    "subtypes",
    ref("Pet"),
    { Pet, Cat, Dog },
    [{ kind: "Cat", lives: "9" }, { kind: "Pet" }],
    [{ kind: "Dog", lives: "9" }],
  ],
  [
    "a base that lists its subtypes",
    ref("Pet"),
    { Pet: { ...Pet, ...tagged }, Cat, Dog },
    [{ kind: "dog", breed: "" }],
    [{ kind: "cat", breed: "" }],
  ],
  [
    "recursion through a merge",
    ref("A"),
    { A: object({ next: { allOf: [ref("A"), object({ b: text })] } }) },
    [{ next: { next: { b: "" } } }],
    [{ b: "" }],
  ],
  ["properties by reference", object(ref("Fields")), { Fields: { a: text } }, [{ a: "" }], [{ a: 1 }]],
  [
    "a condition on a secret",
    object(
      { password: text, a: text },
      { if: { properties: { password: { minLength: 2 } } }, else: { required: ["a"] } },
    ),
    {},
    [{ password: "ab" }],
    [{ password: "" }],
  ],
  ["a private address as a url", { ...text, format: "url" }, {}, ["http://localhost:3000"], ["no url"]],
])("%s", async (_, field, schemas, good, bad) => {
  const { accepts } = await taking(field, schemas);
  expect([...good, ...bad].filter((value) => accepts({ field: value }))).toEqual(good);
});

test("a large output is cut at a depth, and what hides a secret stays marked", async () => {
  const wide = (more) =>
    object({
      ...Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`f${index}`, text])),
      ...more,
    });
  const { output } = await operation(
    "GET /a",
    giving(object({ plain: wide(), keys: wide({ inner: object({ password: text }) }) })),
  );
  expect(output).toEqual(
    object({ plain: { type: "object" }, keys: { type: "object", "x-sensitive": true } }),
  );
});

test("only a large definition is given a size", async () => {
  const fields = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`field_${index}`, text]));
  expect([(await taking(object(fields))).definition, (await taking(text)).definition]).toEqual([
    { maxBytes: 4096 },
    undefined,
  ]);
});

test("a schema that doubles at each level is refused, and the other operations are imported", async () => {
  const level = (index) => ({ allOf: [ref(`S${index + 1}`), { minProperties: 1 }] });
  const schemas = Object.fromEntries(
    Array.from({ length: 40 }, (_, index) => [`S${index}`, object({ a: level(index), b: level(index) })]),
  );
  const paths = { "/a": { post: { requestBody: json(ref("S0")) }, get: giving(ref("S0")) } };
  const { names, diagnostics } = await imported(api(paths, { ...schemas, S40: object({ end: text }) }));
  expect([names, diagnostics]).toMatchObject([
    ["get_a"],
    [{ message: expect.stringMatching(/^create_a was not imported.*20000 parts/) }],
  ]);
});

test("a recursive schema is one shared file", async () => {
  const Tree = object({ kids: { type: "array", items: ref("Tree") } });
  const { files, input } = await operation("POST /a", { requestBody: json(ref("Tree")) }, { Tree });
  expect(input.properties.kids.items).toEqual({ $ref: "../_shop/input/Tree.yaml" });
  expect(Object.keys(files).filter((path) => path.includes("_shop"))).toEqual([
    "contracts/_shop/input/Tree.yaml",
  ]);
});
