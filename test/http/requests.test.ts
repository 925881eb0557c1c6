import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { brief, told } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { clientOf, gatewayTo, generated, sentBy, serve } from "./support.js";

const VALUES = ["blue", ["a", "b"], { R: 1, G: 2 }];
const FORM = "application/x-www-form-urlencoded";
const MULTIPART = "multipart/form-data";

describe("a style", () => {
  const each = async (binding, read) => {
    const { url, requests } = await serve();
    for (const c of VALUES) await clientOf(url).run(binding, { c });
    return requests.map(read).join("  ");
  };

  test.each([
    [{}, "/blue  /a,b  /R,1,G,2"],
    [{ explode: true }, "/blue  /a,b  /R=1,G=2"],
    [{ style: "label" }, "/.blue  /.a,b  /.R,1,G,2"],
    [{ style: "label", explode: true }, "/.blue  /.a.b  /.R=1.G=2"],
    [{ style: "matrix" }, "/;c=blue  /;c=a,b  /;c=R,1,G,2"],
    [{ style: "matrix", explode: true }, "/;c=blue  /;c=a;c=b  /;R=1;G=2"],
    [{ style: "pipeDelimited" }, "/blue  /a%7Cb  /R%7C1%7CG%7C2"],
  ])("%j in a path", async (c, expected) => {
    expect(await each({ request: "GET /{c}", fields: { c } }, ({ url }) => url)).toBe(expected);
  });

  test.each([
    [{}, "c=blue  c=a&c=b  R=1&G=2"],
    [{ explode: false }, "c=blue  c=a,b  c=R,1,G,2"],
    [{ style: "spaceDelimited" }, "c=blue  c=a%20b  c=R%201%20G%202"],
    [{ style: "pipeDelimited" }, "c=blue  c=a%7Cb  c=R%7C1%7CG%7C2"],
    [{ style: "tabDelimited" }, "c=blue  c=a%09b  c=R%091%09G%092"],
    [{ style: "deepObject" }, "c=blue  c%5B%5D=a&c%5B%5D=b  c%5BR%5D=1&c%5BG%5D=2"],
    [
      { style: "json", name: "d" },
      "d=%22blue%22  d=%5B%22a%22%2C%22b%22%5D  d=%7B%22R%22%3A1%2C%22G%22%3A2%7D",
    ],
  ])("%j in a query and a form", async (c, expected) => {
    expect(await each({ request: "GET /", fields: { c } }, ({ url }) => url.slice(2))).toBe(expected);
    expect(await each({ request: "POST /", contentType: FORM, fields: { c } }, ({ body }) => body)).toBe(
      expected,
    );
  });

  test.each([
    [{ in: "header" }, "c", "blue  a,b  R,1,G,2"],
    [{ in: "header", explode: true }, "c", "blue  a,b  R=1,G=2"],
    [{ in: "cookie" }, "cookie", "c=blue  c=a; c=b  R=1; G=2"],
    [{ in: "cookie", explode: false }, "cookie", "c=blue  c=a,b  c=R,1,G,2"],
  ])("%j", async (c, header, expected) => {
    expect(await each({ request: "GET /", fields: { c } }, ({ headers }) => headers[header])).toBe(expected);
  });

  test("deepObject nests, and numbers the items that are not scalars", async () => {
    const binding = { request: "POST /", contentType: FORM, fields: { a: { style: "deepObject" } } };
    const { body } = await sentBy(binding, { a: { b: [{ c: 1, d: null }, { c: [true] }] } });
    expect(decodeURIComponent(body)).toBe("a[b][0][c]=1&a[b][1][c][]=true");
  });
});

describe("a request", () => {
  test("encodes in a cookie only `%` and what a cookie cannot hold", async () => {
    const binding = { request: "GET /a", fields: { c: { in: "cookie" } } };
    const { headers } = await sentBy(binding, { c: 'a:b/c+d== "é,;\\%' });
    expect(headers.cookie).toBe("c=a:b/c+d==%20%22%C3%A9%2C%3B%5C%25");
  });

  test("leaves null out everywhere but in JSON, and keeps false, 0 and empty text", async () => {
    const fields = { q: { in: "query" }, r: { in: "query" }, h: { in: "header" }, c: { in: "cookie" } };
    const sent = await sentBy(
      { request: "PATCH /a", fields },
      { q: null, r: [0, false, "", null], h: null, c: null, b: null },
    );
    expect([sent.url, sent.headers.h, sent.headers.cookie, sent.body]).toEqual([
      "/a?r=0&r=false&r=",
      undefined,
      undefined,
      '{"b":null}',
    ]);
  });

  test("joins the paths and the queries of the url and the request", async () => {
    const { url, requests } = await serve();
    await clientOf(`${url}/v2/?v=1`, { query: { k: "a b" } }).run("GET /é s/{id}:go?x=y&q={q}", {
      id: 1,
      q: "&",
      z: 2,
    });
    expect(requests[0].url).toBe("/v2/%C3%A9%20s/1:go?x=y&q=%26&v=1&k=a%20b&z=2");
  });

  test("has a body on DELETE, of a +json type", async () => {
    const binding = {
      request: "DELETE /a",
      contentType: "application/vnd.a+json",
      fields: { ids: { in: "body" } },
    };
    expect(await sentBy(binding, { ids: ["é"], force: true })).toMatchObject({
      url: "/a?force=true",
      body: '{"ids":["é"]}',
      headers: { "content-type": "application/vnd.a+json" },
    });
  });

  test.each([
    [undefined, {}, [1], "application/json", "[1]"],
    [undefined, {}, "a", "application/json", '"a"'],
    ["text/csv", {}, "é", "text/csv; charset=utf-8", "é"],
    ["application/xml", {}, "<a/>", "application/xml", "<a/>"],
    ["application/x-ndjson", {}, [{}, 1], "application/x-ndjson", "{}\n1\n"],
    [FORM, {}, { a: [1, 2], b: {} }, FORM, "a=1&a=2&b=%7B%7D"],
    ["image/*", { file: "base64" }, "AAE=", "application/octet-stream", "\0\x01"],
    ["application/json", { file: "text" }, "{ }", "application/json", "{ }"],
  ])("has a whole body of %s, as %j", async (contentType, how, b, type, body) => {
    const sent = await sentBy(
      { request: "PUT /a", contentType, fields: { b: { in: "whole-body", ...how } } },
      { b },
    );
    expect([sent.headers["content-type"], sent.body]).toEqual([type, body]);
  });

  test("has a multipart body that fetch's parser reads", async () => {
    const fields = {
      note: { file: "text" },
      images: { file: "base64", contentType: "image/png, image/jpeg" },
      list: { contentType: "application/json" },
      csv: { explode: false },
    };
    const values = {
      note: "é\r\n--",
      images: ["AAE=", "/w=="],
      tags: ["a", 2],
      meta: { a: 1 },
      list: [1],
      csv: [1, 2],
      no: null,
    };
    const { bytes, body, headers } = await sentBy(
      { request: "POST /a", contentType: MULTIPART, fields },
      values,
    );
    const form = await new Response(bytes, { headers }).formData();
    const read = async ([name, part]) =>
      typeof part === "string"
        ? [name, part]
        : [name, part.name, part.type, Buffer.from(await part.arrayBuffer()).toString("hex")];
    expect(await Promise.all([...form].map(read))).toEqual([
      ["note", "note.txt", "text/plain", "c3a90d0a2d2d"],
      ["images", "images.png", "image/png", "0001"],
      ["images", "images.png", "image/png", "ff"],
      ["tags", "a"],
      ["tags", "2"],
      ["meta", '{"a":1}'],
      ["list", "[1]"],
      ["csv", "1,2"],
    ]);
    expect(body).toContain('name="meta"\r\nContent-Type: application/json\r\n');
  });
});

describe("a model's value", async () => {
  const text = { type: "string" };
  const open = { type: "object", additionalProperties: true };
  const tool = (name, request, properties, backend = {}, input = {}) =>
    contract(name, {
      idempotency: "repeatable_write",
      backend: { name: "api", request, ...backend },
      input: { type: "object", properties, ...input },
    });
  const tools = await generated(
    [
      tool("path", "DELETE /a/{v}/b", { v: text }, {}, { required: ["v"] }),
      tool(
        "renamed",
        "GET /{userId}",
        { v: text },
        { fields: { v: { name: "userId" } } },
        { required: ["v"] },
      ),
      tool(
        "query",
        "GET /a?fixed=1",
        { v: open, limit: { type: "integer" } },
        { fields: { account: { value: "a1" } } },
      ),
      tool(
        "header",
        "GET /a",
        { v: text, w: text },
        { fields: { v: "header", w: { in: "header", name: "x-TENANT" } } },
      ),
      tool("cookie", "GET /a", { v: open }, { fields: { v: "cookie" } }),
      tool("body", "POST /a", {}, { fields: { owner: { name: "owner_id", value: 1 } } }, open),
      tool(
        "parts",
        "POST /a",
        { v: text },
        { contentType: MULTIPART, fields: { v: { file: "base64" } } },
        open,
      ),
      tool("optional", "POST /a", { v: text }),
      tool("bare", "POST /a", {}),
    ],
    { query: { api_version: "1" }, headers: { "X-Tenant": "t", Cookie: "locale=en" } },
  );

  test.each([
    ...["..", ".", "", "/", "../x", "x/../../y", "..\\x", "%2e%2e", "%252E.", "..;x", "x/."].map((v) => [
      "path",
      { v },
    ]),
    ...["api_version", "API.version", "api_version[]", "fixed", "account"].map((key) => [
      "query",
      { v: { [key]: "x" } },
    ]),
    ["query", { v: { limit: 1e9 }, limit: 1 }],
    ...["a\r\nHost: x", "a\nb", "a\0", "日本"].map((v) => ["header", { v }]),
    ["header", { w: "other" }],
    ["cookie", { v: { locale: "x" } }],
    ["body", { owner_id: 2 }],
    ["body", { Owner_ID: 2 }],
    ["parts", { 'a"; filename="x': "1" }],
    ["parts", { "a\r\nb": "1" }],
    ["parts", { v: "not base64!" }],
  ])("is refused in %s, with nothing sent: %j", async (name, input) => {
    const { url, requests } = await serve();
    const outcome = await gatewayTo(url, tools).call(name, input);
    expect([brief(outcome), requests]).toEqual(["failed BACKEND_REFUSED", []]);
    expect(told(outcome).details).toMatch(/^Nothing was sent\. `.+` cannot go in the request: it /s);
  });

  test.each([
    ["path", { v: "x/y?z#w" }, { url: "/a/x%2Fy%3Fz%23w/b?api_version=1" }],
    ["path", { v: "//h:1@x\r\n" }, { url: "/a/%2F%2Fh%3A1%40x%0D%0A/b?api_version=1" }],
    ["path", { v: "v1..2" }, { url: "/a/v1..2/b?api_version=1" }],
    ["renamed", { v: "日" }, { url: "/%E6%97%A5?api_version=1" }],
    ["query", { v: { "a&b": "c=d#" } }, { url: "/a?fixed=1&api_version=1&a%26b=c%3Dd%23&account=a1" }],
    ["header", { v: "café" }, { headers: { v: "café", "x-tenant": "t" } }],
    ["cookie", { v: { a: "b; locale=x" } }, { headers: { cookie: "locale=en; a=b%3B%20locale=x" } }],
    ["optional", {}, { body: "{}", headers: { "content-type": "application/json" } }],
    ["bare", {}, { body: "", headers: { "content-length": "0" } }],
  ])("keeps its place in %s: %j", async (name, input, expected) => {
    const { url, requests } = await serve();
    expect(brief(await gatewayTo(url, tools).call(name, input))).toBe("succeeded");
    expect(requests).toMatchObject([expected]);
  });

  test.each([
    ["GET /{a}{b}", {}, { a: ".", b: "." }],
    ["GET /{a}", { a: { style: "label" } }, { a: "." }],
    ["GET /{a}.json", {}, { a: "" }],
    ["GET /{a}", {}, { a: [] }],
    ["GET /{a}", {}, { a: null }],
    ["GET /{a}", {}, { a: "\ud800" }],
    ["GET /", {}, { a: "\ud800" }],
    ["GET /", { a: { style: "pipeDelimited" } }, { a: ["x|y"] }],
    ["GET /", { a: { style: "deepObject" } }, { a: { "b][c": 1 } }],
    ["GET /", { a: { in: "header" } }, { a: ["x,y"] }],
  ])("is refused by %s with %j: %j", async (request, fields, values) => {
    const { url, requests } = await serve();
    await expect(clientOf(url).run({ request, fields }, values)).rejects.toMatchObject({
      outcome: "refused",
    });
    expect(requests).toEqual([]);
  });

  test("arrives whole in its own place, or is refused", async () => {
    const { url, requests } = await serve();
    const { run } = clientOf(url);
    const binding = { request: "GET /a/{p}/b", fields: { c: { in: "cookie" } } };
    const unit = fc.constantFrom(..."./\\%2e5f?#&=;, +\r\n\0é日😀a", "\ud800");
    const property = fc.asyncProperty(fc.string({ unit, maxLength: 6 }), async (v) => {
      const before = requests.length;
      const error = await run(binding, { p: v, q: v, c: v }).then(
        () => undefined,
        (error) => error,
      );
      if (error) return void expect([error.outcome, requests.length]).toEqual(["refused", before]);
      const { pathname, searchParams } = new URL(requests[before].url, url);
      expect(pathname.split("/").map(decodeURIComponent)).toEqual(["", "a", v, "b"]);
      expect([...searchParams]).toEqual([["q", v]]);
      expect(requests[before].headers.cookie.split(";").map(decodeURIComponent)).toEqual([`c=${v}`]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("an empty list", () => {
  const WRITE = { idempotency: { class: "idempotent_write" } };

  test.each([
    [{ request: "DELETE /a" }, []],
    [{ request: "DELETE /a" }, [null]],
    [{ request: "DELETE /a" }, { ids: [] }],
    [{ request: "DELETE /a", fields: { c: { explode: false } } }, []],
    [
      { request: "DELETE /a", fields: { c: { style: "deepObject" } } },
      { a: 1, b: { ids: [] } },
    ],
    [{ request: "PUT /a", contentType: FORM }, []],
    [{ request: "PUT /a", contentType: MULTIPART }, []],
    [{ request: "PUT /a", contentType: FORM, fields: { c: { in: "whole-body" } } }, { ids: [] }],
  ])("that a write would lose is refused: %j, %j", async (binding, c) => {
    const { url, requests } = await serve();
    await expect(clientOf(url).run(binding, { c }, WRITE)).rejects.toMatchObject({ outcome: "refused" });
    expect(requests).toEqual([]);
  });

  test.each([
    [{ request: "PUT /a" }, []],
    [{ request: "DELETE /a", fields: { c: { style: "json" } } }, []],
    [{ request: "PUT /a", contentType: MULTIPART }, { ids: [] }],
  ])("is sent where it is JSON: %j, %j", async (binding, c) => {
    const { url, requests } = await serve();
    await clientOf(url).run(binding, { c }, WRITE);
    expect(decodeURIComponent(requests[0].url + requests[0].body)).toContain("[]");
  });
});
