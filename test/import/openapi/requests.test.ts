import { describe, expect, test } from "vitest";
import { bindContext } from "../../../generator/import/context-fields.js";
import { api, imported, json, object, operation, ref, text } from "./support.js";

const parameter = (name, place, schema = text, more = {}) => ({ name, in: place, schema, ...more });
const list = { type: "array", items: text };
const file = { type: "string", format: "binary" };

describe("fields", () => {
  test("parameters and body fields make one input, and a clash is renamed", async () => {
    const { contract } = await imported(
      api({
        "/pets/{id}#rename": {
          parameters: [parameter("id", "path", { type: "integer" }), parameter("dry", "query")],
          patch: {
            operationId: "renamePet",
            tags: ["pets"],
            deprecated: true,
            parameters: [parameter("dry", "query", { type: "boolean" }), parameter("If-Match", "header")],
            requestBody: json(object({ id: text, name: text }, { required: ["name"] })),
          },
        },
      }),
    );
    expect(contract("rename_pet")).toEqual({
      name: "rename_pet",
      version: 1,
      purpose: "Rename pet.",
      tags: ["pets"],
      deprecated: true,
      idempotency: "non_idempotent_write",
      backend: {
        name: "shop",
        request: "PATCH /pets/{id}",
        fields: { dry: "query", "If-Match": "header", body_id: { name: "id" } },
      },
      input: object(
        { id: { type: "integer" }, dry: { type: "boolean" }, "If-Match": text, body_id: text, name: text },
        { required: ["id", "name"] },
      ),
      result: { check: false },
    });
  });

  test.each([
    ["a list", json(list), ["a"], true],
    ["a free-form object", json(object({ a: text }, { additionalProperties: true })), { b: 1 }, false],
    ["a union", json({ oneOf: [object({ a: text }), object({ b: text })] }), { b: "x" }, false],
    [
      "an optional object",
      json(object({ a: text }, { required: ["a"] }), { required: false }),
      { a: "x" },
      false,
    ],
    [
      "a model or None",
      json({ anyOf: [object({ a: text }, { required: ["a"] }), { type: "null" }] }),
      { a: "x" },
      false,
    ],
  ])("a body that is %s is one field", async (_, requestBody, body, required) => {
    const { backend, accepts } = await operation("POST /a", { requestBody });
    expect([backend.fields, accepts({ body }), accepts({})]).toEqual([
      { body: "whole-body" },
      true,
      !required,
    ]);
  });

  test("styles are kept where they differ from the default, and one possible value is not asked for", async () => {
    const { backend, input } = await operation("GET /a/{id}", {
      parameters: [
        parameter("plain", "query", list, { style: "form", explode: true }),
        parameter("csv", "query", list, { explode: false }),
        parameter("filter", "query", object({ a: text }), { style: "deepObject", explode: true }),
        { name: "where", in: "query", ...json(object({ a: text })) },
        parameter("version", "header", { enum: ["2024"] }, { required: true }),
        parameter("Accept", "header"),
      ],
    });
    expect(backend.fields).toEqual({
      csv: { explode: false },
      filter: { style: "deepObject" },
      where: { style: "json" },
      version: { in: "header", value: "2024" },
    });
    expect(Object.keys(input.properties)).toEqual(["id", "plain", "csv", "filter", "where"]);
  });

  test("forms, uploads and raw bodies", async () => {
    const body = (type, schema, encoding) => ({ requestBody: { content: { [type]: { schema, encoding } } } });
    const form = await operation(
      "POST /a",
      body("application/x-www-form-urlencoded", object({ a: object({ b: text }), c: object({ d: text }) }), {
        a: { style: "deepObject" },
      }),
    );
    expect(form.backend.fields).toEqual({ a: { style: "deepObject" }, c: { style: "json" } });
    const upload = await operation(
      "POST /a",
      body("multipart/form-data", object({ pages: { type: "array", items: file }, sheet: file }), {
        sheet: { contentType: "text/csv" },
      }),
    );
    expect(upload.backend.fields).toEqual({
      pages: { file: "base64" },
      sheet: { contentType: "text/csv", file: "text" },
    });
    expect(upload.input.properties.pages).toEqual({ ...list, description: "Each file's content in base64." });
    const raw = await operation("PUT /a", body("application/octet-stream", file));
    expect(raw.backend).toMatchObject({
      contentType: "application/octet-stream",
      fields: { body: { in: "whole-body", file: "base64" } },
    });
  });

  test("a body with an empty media type is no body", async () => {
    const { backend } = await operation("DELETE /a", { requestBody: { content: { "": {} } } });
    expect([backend.contentType, backend.fields]).toEqual([undefined, undefined]);
  });

  test("Swagger's parameters, forms and bodies", async () => {
    const values = (name, collectionFormat) => ({ name, in: "query", ...list, collectionFormat });
    const { contract, backends, diagnostics } = await imported({
      swagger: "2.0",
      info: { title: "Old" },
      host: "old.example",
      basePath: "/api",
      definitions: { Pet: object({ name: { ...text, "x-nullable": true } }) },
      paths: {
        "/a": {
          get: { operationId: "find", parameters: [values("a"), values("b", "multi"), values("c", "pipes")] },
          put: {
            operationId: "upload",
            parameters: [{ name: "photo", in: "formData", type: "file", required: true }],
          },
          post: {
            operationId: "add",
            parameters: [{ name: "pet", in: "body", schema: { $ref: "#/definitions/Pet" } }],
          },
        },
      },
    });
    expect([diagnostics, backends]).toEqual([[], { old: { url: "https://old.example/api" } }]);
    expect(contract("find").backend.fields).toEqual({ a: { explode: false }, c: { style: "pipeDelimited" } });
    expect(contract("upload").backend).toMatchObject({
      contentType: "multipart/form-data",
      fields: { photo: { file: "base64" } },
    });
    expect(contract("add").input.properties).toEqual({ name: { type: ["string", "null"] } });
  });
});

describe("effects", () => {
  const keyed = (schema, more) => ({ parameters: [parameter("Idempotency-Key", "header", schema, more)] });

  test.each([
    ["GET", undefined, "read_only"],
    ["HEAD", undefined, "read_only"],
    ["PUT", "repeatable", "idempotent_write"],
    ["DELETE", undefined, "idempotent_write"],
    ["POST", undefined, "non_idempotent_write"],
    ["PATCH", "repeatable", "repeatable_write"],
  ])("%s with --writes %s is %s", async (method, writes, expected) => {
    expect((await operation(`${method} /a`, {}, {}, {}, { writes })).idempotency).toBe(expected);
  });

  test("an idempotency key is hidden and fed, and lets a write be sent again", async () => {
    const header = await operation("POST /a", keyed());
    expect([header.idempotency, header.backend.fields, header.input]).toEqual([
      { class: "non_idempotent_write", resend: true },
      { "Idempotency-Key": { in: "header", from: "idempotencyKey" } },
      { type: "object" },
    ]);
    const field = await operation("PUT /a", { requestBody: json(object({ idempotency_key: text })) });
    expect([field.idempotency, field.backend.fields]).toEqual([
      "idempotent_write",
      { idempotency_key: { from: "idempotencyKey" } },
    ]);
  });

  test("an id that only traces a request is no key", async () => {
    const { idempotency } = await operation("POST /a", {
      parameters: [parameter("X-Request-Id", "header", text, { description: "For our logs." })],
    });
    expect(idempotency).toBe("non_idempotent_write");
  });

  test.each([{ format: "uuid" }, { minLength: 36 }, { pattern: "^[0-9a-f]{8}-[0-9a-f]{4}-4" }])(
    "a key of %j is sent as a UUID",
    async (schema) => {
      const { contract } = await imported(api({ "/a": { post: keyed({ ...text, ...schema }) } }));
      expect(contract("create_a")).toMatchObject({
        idempotency: { resend: true },
        backend: { fields: { "Idempotency-Key": { from: "idempotencyUuid" } } },
      });
    },
  );

  test.each([
    [{ ...text, maxLength: 25 }, "takes at most 25 characters"],
    [{ ...text, pattern: "^key_" }, "must match ^key_"],
  ])("a key of %j is reported, and nothing is sent again", async (schema, reason) => {
    const { contract, diagnostics } = await imported(
      api({ "/a": { post: keyed(schema, { required: true }) } }),
    );
    expect(diagnostics).toMatchObject([{ severity: "warning", message: expect.stringContaining(reason) }]);
    expect(contract("create_a")).toMatchObject({
      idempotency: "non_idempotent_write",
      input: { required: ["Idempotency-Key"] },
    });
  });
});

describe("responses", () => {
  test("a refusal is declared if it says more than its status, and none ends the task", async () => {
    const described = {
      400: "Bad Request",
      401: "The token has expired.",
      403: "The folder is locked by an admin.",
      404: "Returned if the [parent folder](/f) does not exist.",
      422: "Validation Error",
      429: "Slow down, please.",
    };
    const responses = Object.fromEntries(
      Object.entries(described).map(([status, description]) => [status, { description }]),
    );
    expect((await operation("POST /a", { responses })).errors).toEqual({
      FORBIDDEN: { kind: "INVALID_ARGUMENT", status: 403, message: "The folder is locked by an admin." },
      NOT_FOUND: {
        kind: "RESOURCE_NOT_FOUND",
        status: 404,
        message: "The parent folder does not exist.",
        repair: expect.any(String),
      },
    });
  });

  test("a file is an attachment, and text is not", async () => {
    const answering = (type) =>
      operation("GET /a", { responses: { 200: { content: { [type]: { schema: file } } } } });
    expect(await answering("image/png")).toMatchObject({
      backend: { accept: "image/png" },
      attachments: ["image/*"],
    });
    const { backend, attachments } = await answering("text/csv");
    expect([backend.accept, attachments]).toEqual(["text/csv", undefined]);
  });

  test("the answer to a GET may be a file, unless it is described", async () => {
    const attachmentsOf = async (request, answer) =>
      (await operation(request, { responses: { 200: answer } })).attachments;
    expect(await attachmentsOf("GET /a", json({}))).toEqual(["*/*"]);
    expect(await attachmentsOf("GET /a", { description: "OK" })).toEqual(["*/*"]);
    expect(await attachmentsOf("GET /a", json(text))).toBeUndefined();
    expect(await attachmentsOf("POST /a", json({}))).toBeUndefined();
  });

  test("an Accept parameter that lists its values is sent the one for JSON", async () => {
    const accept = parameter("Accept", "header", { enum: ["application/yaml", "application/json"] });
    const { backend } = await operation("GET /a", { parameters: [accept] });
    expect(backend.accept).toBe("application/json");
  });
});

describe("--context", () => {
  const paths = {
    "/accounts/{account}": {
      post: { operationId: "pay", requestBody: json(object({ account: text, sum: text })) },
    },
    "/b": { get: { operationId: "ping" } },
  };

  test("takes the field from the model, wherever the request has it", async () => {
    const { contract, diagnostics } = await imported(api(paths), { context: ["account"] });
    expect([diagnostics, contract("pay").input, contract("pay").backend.fields]).toEqual([
      [],
      object({ sum: text }),
      { account: { from: "context.account" }, body_account: { name: "account", from: "context.account" } },
    ]);
  });

  test("works for a tool of an MCP server, in each branch of its input", () => {
    const branch = (name) => object({ account: text, [name]: text }, { required: ["account"] });
    const contract = { backend: { name: "crm", tool: "find" }, input: { anyOf: [branch("a"), branch("b")] } };
    expect(bindContext(contract, ["account"], {})).toBeUndefined();
    expect(contract).toEqual({
      backend: { name: "crm", tool: "find", fields: { account: { from: "context.account" } } },
      input: { anyOf: [object({ a: text }), object({ b: text })] },
    });
  });

  test("refuses a name that no tool has", async () => {
    await expect(imported(api(paths), { context: ["acount"] })).rejects.toThrow(/acount.*account/s);
  });

  test("refuses a tool in whose whole body the model would still choose it", async () => {
    const requestBody = json({ oneOf: [ref("A"), object({ b: text })] });
    const description = api({ ...paths, "/c": { post: { requestBody } } }, { A: object({ account: text }) });
    const { names, diagnostics } = await imported(description, { context: ["account"] });
    expect([names, diagnostics]).toMatchObject([
      ["pay", "ping"],
      [{ code: "not-imported", message: expect.stringContaining("whole body") }],
    ]);
  });
});
