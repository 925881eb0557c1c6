import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { contract } from "../support/project.js";
import { clientOf, gatewayTo, generated, json, raw, serve } from "./support.js";

const typed = (type, body, more) => raw({ "content-type": type, ...more }, body);
const outputOf = async (answer, binding = "GET /a", policy = {}) =>
  clientOf((await serve(answer)).url).run(binding, {}, policy);

describe("an answer", () => {
  test.each([
    ["+json after a BOM", typed("application/hal+json", '\ufeff{"a":1}'), { a: 1 }],
    ["JSON's null", json(200, null), null],
    ["JSON without a type", raw({}, "[1]"), [1]],
    ["text that looks like JSON", typed("text/plain", "[1]"), "[1]"],
    ["Latin-1", typed("text/plain; charset=ISO-8859-1", Buffer.from([0xe9])), "é"],
    ["UTF-16", typed("application/xml", Buffer.from("\ufeff<é/>", "utf16le")), "<é/>"],
    ["text in an unknown charset", typed("text/plain; charset=x", "é"), "é"],
    ["text of an unknown type", typed("application/vnd.diff", "+a"), "+a"],
    ["gzip", typed("application/json", gzipSync("1"), { "content-encoding": "gzip" }), 1],
    ["deflate", typed("application/json", deflateSync("1"), { "content-encoding": "deflate" }), 1],
    ["Brotli", typed("application/json", brotliCompressSync("1"), { "content-encoding": "br" }), 1],
    ["nothing", raw({ "content-type": "application/json" }, "", 204), { status: 204 }],
    ["only a location", raw({ location: "/a/7" }, "", 201), { status: 201, location: "/a/7" }],
  ])("is read: %s", async (_, answer, expected) => {
    expect(await outputOf(answer)).toEqual(expected);
  });

  test("keeps the digits of an integer that a double would round", async () => {
    const text =
      '[9007199254740993,-12345678901234567890,9007199254740991,0.12345678901234567,"\\" 9007199254740993"]';
    expect(await outputOf(typed("application/json", text))).toEqual([
      "9007199254740993",
      "-12345678901234567890",
      9007199254740991,
      Number("0.12345678901234567"),
      '" 9007199254740993',
    ]);
  });

  test("to HEAD gives what its headers say of the resource", async () => {
    const answer = typed("image/png", "", { "content-length": "9", etag: "e" });
    expect(await outputOf(answer, "HEAD /a")).toEqual({
      status: 200,
      contentType: "image/png",
      contentLength: "9",
      etag: "e",
    });
  });

  test("that never ends is read only up to the cap", async () => {
    const endless = (response) => {
      const more = () => response.write("a".repeat(65_536), (error) => error || setImmediate(more));
      more();
    };
    const { run } = clientOf((await serve(endless)).url, { maxBytes: 200_000 });
    await expect(run("GET /a")).rejects.toMatchObject({ detail: expect.stringContaining("maxBytes") });
  });

  test("that is a file reaches the model as an attachment", async () => {
    const tools = await generated([
      contract("logo", { backend: { name: "api", request: "GET /a" }, attachments: ["image/*"] }),
    ]);
    const answer = typed("image/png", Buffer.from([0x89, 0]), {
      "content-disposition": 'inline; filename="a.png"',
    });
    const outcome = await gatewayTo((await serve(answer)).url, tools).call("logo");
    expect(outcome.output).toEqual({ status: 200, mediaType: "image/png", bytes: 2 });
    expect(outcome.attachments).toEqual([{ mediaType: "image/png", data: "iQA=", name: "a.png" }]);
  });
});

describe("a Link header", () => {
  const link = '</a?p=1>; rel="prev", </a?p=3&key=k&size=9>; rel="next", </a?p=9>; rel="last"';
  const paged = async (body, policy, header = link) => {
    const { url } = await serve(json(200, body, { link: header }));
    const binding = { request: "GET /a", fields: { page: { name: "p" } } };
    return clientOf(url, { query: { key: "k" } }).run(binding, {}, policy);
  };
  const nextPage = { page: "3", size: "9" };

  test("gives the fields that ask for the next page", async () => {
    expect(await paged({ a: 1 })).toEqual({ a: 1, nextPage });
    expect(await paged([1], { result: { check: false } })).toEqual({ items: [1], nextPage });
  });

  test("keeps a list a list, with one item or with commas", async () => {
    const { url } = await serve(json(200, {}, { link: '</a?one=x&ids=1%2C2&new=z&p=2>; rel="next"' }));
    const binding = { request: "GET /a", fields: { ids: { explode: false } } };
    expect(await clientOf(url).run(binding, { one: ["x"], ids: [1, 2], new: ["y"] })).toEqual({
      nextPage: { one: ["x"], ids: [1, 2], new: ["z"], p: "2" },
    });
  });

  test("leaves alone a last page, and a list that may be checked", async () => {
    expect(await paged([1], { result: { check: false } }, '</a?p=1>; rel="prev"')).toEqual([1]);
    expect(await paged([1])).toEqual([1]);
  });
});

describe("a redirect", () => {
  const to = (location, status = 302) => raw({ location }, "", status);

  test("of an anonymous read is followed on its own origin, a few times", async () => {
    const { url, requests } = await serve(to("b?c=1"), json(200, 7), to("/a"));
    expect(await clientOf(url).run("GET /x/a")).toBe(7);
    expect(requests[1].url).toBe("/x/b?c=1");
    await expect(clientOf(url).run("GET /a")).rejects.toMatchObject({ outcome: "unclear" });
    expect(requests).toHaveLength(8);
  });

  test.each([301, 302, 303, 307, 308])("with %i never reaches a second server", async (status) => {
    const second = await serve();
    const { url } = await serve(to(`${second.url}/b`, status));
    for (const request of ["GET /a", "POST /a"]) {
      const detail = `HTTP ${status}: a redirect to ${second.url}/b, which was not followed`;
      await expect(clientOf(url).run(request)).rejects.toMatchObject({ outcome: "unclear", detail });
    }
    expect(second.requests).toEqual([]);
  });

  test.each([
    [{ headers: { "X-Custom": "c" } }, {}],
    [{ query: { k: "c" } }, {}],
    [{ basic: { username: "a", password: "b" } }, {}],
    [{}, { a: { in: "cookie" } }],
  ])("is not followed with %j and %j", async (settings, fields) => {
    const { url, requests } = await serve(to("/b"));
    await expect(clientOf(url, settings).run({ request: "GET /a", fields }, { a: 1 })).rejects.toMatchObject({
      outcome: "unclear",
    });
    expect(requests).toHaveLength(1);
  });
});
