import { describe, expect, test } from "vitest";
import { sentBy } from "../../http/support.js";
import { api, imported, json, object, operation, ref, text } from "./support.js";

const FORM = "application/x-www-form-urlencoded";
const list = { type: "array", items: text };
const header = (name, description, more) => ({ name, in: "header", schema: text, description, ...more });
const inPath = (name, schema = text) => ({ name, in: "path", required: true, schema });

describe("an idempotency key", () => {
  test.each([
    header("X-Request-Id", "For tracing only. It does not make the request idempotent."),
    header("X-Request-Id", "Makes the request idempotent."),
    header("Idempotency-Key", "Not currently supported."),
    header("Idempotency-Key", "Accepted, but ignored."),
    header("Idempotency-Key", "", { deprecated: true }),
  ])("that is in doubt is fed, gives no resend, and is reported once: %j", async (key) => {
    const post = { parameters: [key] };
    const { contract, diagnostics } = await imported(api({ "/a": { post }, "/b": { post } }));
    expect(contract("create_a")).toMatchObject({
      idempotency: "non_idempotent_write",
      backend: { fields: { [key.name]: { from: "idempotencyKey" } } },
    });
    expect(diagnostics).toMatchObject([
      {
        message: expect.stringContaining("create_a and 1 other tool"),
        remedy: expect.stringContaining("resend: true"),
      },
    ]);
  });

  test.each([
    ["cancelByIdempotencyKey", "idempotency_key", ""],
    ["cancel", "idempotency_key", "The idempotency_key identifying the payment to be canceled."],
    ["cancel", "idempotency_key", "The key that was used to create the payment."],
    ["refund", "original_idempotency_key", ""],
    ["refund", "paymentIdempotencyKey", ""],
  ])("of another request is the model's to give: %s, %s, %j", async (operationId, name, description) => {
    const requestBody = json(object({ [name]: { ...text, description }, reason: text }));
    const { contract, names } = await imported(api({ "/a": { post: { operationId, requestBody } } }));
    const { idempotency, input } = contract(names[0]);
    expect([idempotency, Object.keys(input.properties)]).toEqual(["non_idempotent_write", [name, "reason"]]);
  });

  test("is bound once, in the header", async () => {
    const { backend, idempotency } = await operation("POST /a", {
      parameters: [header("Idempotency-Key", "A retry gets the response of the first request.")],
      requestBody: json(object({ idempotency_key: text })),
    });
    expect([backend.fields, idempotency.resend]).toEqual([
      { "Idempotency-Key": { in: "header", from: "idempotencyKey" } },
      true,
    ]);
  });
});

describe("a form keeps its encoding", () => {
  const form = (schema, required) => ({
    requestBody: { required, content: { [FORM]: { schema, encoding: { meta: { style: "deepObject" } } } } },
  });
  const meta = object({ a: text });
  const sent = async (backend, values) => decodeURIComponent((await sentBy(backend, values)).body);

  test("if it is optional and requires a field", async () => {
    const { backend, accepts } = await operation(
      "POST /a",
      form(object({ meta, id: text }, { required: ["id"] }), false),
    );
    expect([{}, { id: "1" }, { meta: {} }].map(accepts)).toEqual([true, true, false]);
    expect(await sent(backend, { id: "1", meta: { a: "b" } })).toBe("id=1&meta[a]=b");
  });

  test("if it is a union", async () => {
    const oneOf = [
      object({ meta, kind: { const: "a" } }, { required: ["meta"] }),
      object({ id: text, kind: { const: "b" } }, { required: ["id"] }),
    ];
    const { backend, accepts } = await operation("POST /a", form({ oneOf }, true));
    const calls = [{ meta: {}, kind: "a" }, { id: "1", kind: "b" }, { id: "1", kind: "c" }, { kind: "a" }];
    expect(calls.map(accepts)).toEqual([true, true, false, false]);
    expect(await sent(backend, { meta: { a: "b" } })).toBe("meta[a]=b");
  });

  test("if a discriminator tells its branches apart", async () => {
    const discriminator = { propertyName: "kind", mapping: { a: "A", b: "B" } };
    const schemas = { A: object({ meta, kind: text }), B: object({ id: text, kind: text }) };
    const { accepts } = await operation(
      "POST /a",
      form({ oneOf: [ref("A"), ref("B")], discriminator }, true),
      schemas,
    );
    expect([{ kind: "a", meta: {} }, { kind: "b" }, { kind: "c" }, {}].map(accepts)).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  test("if it takes further keys", async () => {
    const { backend, accepts } = await operation(
      "POST /a",
      form(object({ meta }, { additionalProperties: text }), true),
    );
    expect([{ z: "1" }, { z: 1 }].map(accepts)).toEqual([true, false]);
    expect(await sent(backend, { meta: { a: "b" }, z: "1" })).toBe("meta[a]=b&z=1");
  });
});

test.each([
  [{ type: "array", items: { type: "file" }, collectionFormat: "multi" }, ["aGk="]],
  [{ type: "array", items: { type: "string", format: "binary" } }, ["aGk="]],
  [{ type: "string", format: "binary" }, "aGk="],
])("Swagger's %j is uploaded as a file", async (schema, f) => {
  const post = { parameters: [{ name: "f", in: "formData", ...schema }] };
  const { contract } = await imported({
    swagger: "2.0",
    info: { title: "Old" },
    host: "old.example",
    paths: { "/a": { post } },
  });
  expect((await sentBy(contract("create_a").backend, { f })).body).toMatch(/filename="f".*\r\n\r\nhi\r\n/s);
});

describe("a framework's path", () => {
  test.each([
    ["/go/:id", "/go/{id}", ["id"]],
    ["/go/:id.json", "/go/{id}.json", ["id"]],
    ["/go/<int:id>", "/go/{id}", ["id"]],
    ["/go/{id:\\d{4}}", "/go/{id}", ["id"]],
    ["/go/{id}:cancel", "/go/{id}:cancel", ["id"]],
    ["/go/{id}{?q,page}", "/go/{id}", ["id", "q", "page"]],
  ])("%s is %s", async (path, plain, fields) => {
    const { backend, input } = await operation(`GET ${path}`, { parameters: [inPath("id")] });
    expect([backend.request, Object.keys(input.properties), input.required]).toEqual([
      `GET ${plain}`,
      fields,
      ["id"],
    ]);
  });

  test.each(["/go/{+id}", "/go/{id=a/*}", "/go/{id}/**", "/go/$id", "/go", "/go/{id}/:other"])(
    "%s is not imported",
    async (path) => {
      const { names, diagnostics } = await imported(
        api({ [path]: { delete: { parameters: [inPath("id")] } } }),
      );
      expect([names, diagnostics]).toMatchObject([[], [{ code: "not-imported" }]]);
    },
  );
});

describe("values", () => {
  test("a 64-bit id may be its digits wherever it travels as text", async () => {
    const int64 = { type: "integer", format: "int64" };
    const { backend, accepts } = await operation("DELETE /a/{id}", {
      parameters: [
        inPath("id", int64),
        { name: "ids", in: "query", schema: { type: "array", items: { ...int64, format: "uint64" } } },
        { name: "few", in: "query", schema: { ...int64, maximum: 9 } },
      ],
      requestBody: json(object({ owner: int64 })),
    });
    const id = "1234567890123456789";
    expect([{ id: 1 }, { id, ids: [1, id] }].map(accepts)).toEqual([true, true]);
    expect(
      [{ id: "x" }, { id, ids: [`-${id}`] }, { id, few: id }, { id, owner: id }].filter(accepts),
    ).toEqual([]);
    expect((await sentBy(backend.request, { id, ids: [1, id] })).url).toBe(`/a/${id}?ids=1&ids=${id}`);
  });

  test("unevaluatedProperties says what further keys hold, in a body and below it", async () => {
    const open = (properties) => object(properties, { unevaluatedProperties: { type: "integer" } });
    const { accepts } = await operation("POST /a", { requestBody: json(open({ ext: open({ a: text }) })) });
    const bodies = [{ y: 1, ext: { a: "a", z: 1 } }, { y: "a" }, { ext: { z: "a" } }];
    expect(bodies.map((body) => accepts({ body }))).toEqual([true, false, false]);
  });

  const multipart = { schema: object({ "files[0]": { type: "string", contentEncoding: "binary" } }) };
  test.each([
    ["optional body", "get", "", { requestBody: json(object({ q: list })) }],
    [
      "files cannot be sent",
      "post",
      "",
      {
        requestBody: { content: { ...json(object({ a: text })).content, "multipart/form-data": multipart } },
      },
    ],
    ["angle brackets", "put", "/<url>", {}],
  ])("one warning tells of all tools: %s", async (words, method, end, one) => {
    const { names, diagnostics } = await imported(
      api({ [`/a${end}`]: { [method]: one }, [`/b${end}`]: { [method]: one } }),
    );
    expect(names).toHaveLength(2);
    expect(diagnostics).toMatchObject([
      { severity: "warning", message: expect.stringMatching(`1 other tool.*${words}`) },
    ]);
  });
});
