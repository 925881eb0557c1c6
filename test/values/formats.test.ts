import { describe, expect, test } from "vitest";
import { hasFormat } from "../../runtime/values/formats.js";
import { compileTools, send, testGateway, told } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";

test.each([
  [
    "iri",
    ["https://example.org/Köln", "http://bücher.example/?q=😀#ß", "urn:example:日本", "http://[::1]/?\ue000"],
    [
      "/Köln",
      "https://example.org/a b",
      "hüttp://a",
      "http://a/\u202e",
      "http://a/\ud83d",
      "http://a/\ue000",
      "http://a/%",
    ],
  ],
  ["iri-reference", ["/Köln", "#ß", "", "//bücher.example"], ["a b", "\\\\Köln", "#\u0085"]],
  [
    "idn-hostname",
    ["bücher.example", "例え.テスト", "xn--bcher-kva.example", "example.org", "123"],
    [
      "",
      "-ü.example",
      "ü-.example",
      "ü..example",
      "ü.example.",
      "☃.example",
      "ü/a",
      "ü:80",
      "\u0300a",
      "ü".repeat(64),
    ],
  ],
  [
    "idn-email",
    ["jörg@bücher.example", "用户@例子.测试", "a@example.org"],
    ["jörg", "jörg@", "@bücher.example", "j örg@example.org", "ö@a@example.org", "ö..a@example.org"],
  ],
])("%s is checked", (format, valid, invalid) => {
  expect(valid.filter((text) => !hasFormat(format, text))).toEqual([]);
  expect(invalid.filter((text) => hasFormat(format, text))).toEqual([]);
});

describe("through the gateway", async () => {
  const formats = ["uri", "uri-reference", "iri", "hostname", "email"];
  const fields = Object.fromEntries(formats.map((format) => [format, { type: "string", format }]));
  const secret = { type: "string", format: "uri", "x-sensitive": true };
  const maybe = { type: ["string", "null"], format: "uri" };
  const tools = await compileTools([contract("open", { input: object({ ...fields, secret, maybe }) })]);
  const call = async (input) => send(await testGateway(tools).open(), "open", input);

  test.each([
    ["uri", "https://example.org/Köln", "percent-encode", "https://example.org/K%C3%B6ln"],
    ["maybe", "https://example.org/a b?c=%20|5%", "percent-encode", "https://example.org/a%20b?c=%20%7C5%25"],
    ["uri", "https://bücher.example/ö", "percent-encode", "https://xn--bcher-kva.example/%C3%B6"],
    ["uri-reference", "/Köln", "percent-encode", "/K%C3%B6ln"],
    ["iri", "https://example.org/Bad Tölz", "percent-encode", "https://example.org/Bad%20T%C3%B6lz"],
    ["hostname", "bücher.example", "Punycode", "xn--bcher-kva.example"],
    ["email", "a@bücher.example", "Punycode", "a@xn--bcher-kva.example"],
  ])("%s: %s gets a hint, and what is suggested passes", async (field, value, advice, suggestion) => {
    expect(told(await call({ [field]: value })).issues).toMatchObject([
      { problem: expect.stringContaining(advice), suggestion },
    ]);
    expect((await call({ [field]: suggestion })).error).toBeUndefined();
  });

  test("there is no hint where encoding would not mend it", async () => {
    expect(told(await call({ uri: "Köln" })).issues).toMatchObject([{ problem: "wrong format" }]);
  });

  test("a sensitive address gets the hint without the text", async () => {
    const { result } = await call({ secret: "https://example.org/Köln" });
    expect(result).toContain("percent-encode");
    expect(result).not.toContain("example.org");
  });

  test("an IRI passes as it is", async () => {
    expect((await call({ iri: "https://example.org/Köln" })).error).toBeUndefined();
  });
});
