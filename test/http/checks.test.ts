// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings hold variables
import { describe, expect, test } from "vitest";
import { loadFiles } from "../support/contracts.js";
import { contract } from "../support/project.js";

const text = { type: "string" };
const input = {
  type: "object",
  required: ["id"],
  properties: { id: text, note: text, kind: { ...text, default: "a" } },
};
const ofContract = async (backend, more) =>
  (
    await loadFiles({
      "contracts/a.yaml": contract("a", { input, backend: { name: "api", ...backend }, ...more }),
    })
  ).diagnostics;
const ofSettings = async (backends) =>
  (await loadFiles({ "toolc.yaml": { backends }, "contracts/a.yaml": contract("a") })).diagnostics;
const only = (message) => [
  expect.objectContaining({
    code: "invalid-backend",
    message: expect.stringContaining(message),
    remedy: expect.any(String),
  }),
];
const post = (fields, more) => ({ request: "POST /a/{id}", fields, ...more });
const url = "https://api.example.com";

describe("a contract's backend", () => {
  test.each([
    ...["/a", "get /a", "GET a", "GET https://example.com/a", "GET /a/{id", "GET /a/{}", "GET /a#b"].map(
      (request) => [{ request }, "not a method and a path"],
    ),
    [{ request: "GET /a/{idd}" }, "No field fills `{idd}`"],
    [{ request: "GET /a/{note}" }, "which is optional"],
    [post({ id: "query" }), "which goes to the query"],
    [post({ note: "path" }), "has no place for it"],
    [post({ notes: "query" }), "has no field `notes`"],
    [post({ note: { value: 1 } }), "would replace what the model gives"],
    [post({ x: { value: 1, from: "context.x" } }), "both `from` and `value`"],
    [post({ note: "whole-body", kind: "whole-body" }), "`kind` cannot go there too"],
    [post({ note: "whole-body" }), "`kind` cannot go there too"],
    [{ request: "GET /a", fields: { note: "body" } }, "A GET request has no body"],
    [{ request: "GET /a", contentType: "text/plain" }, "A GET request has no body"],
    [post({ note: { in: "header", name: "a b" } }), "cannot be the name of a header"],
    [post({ note: { in: "header", name: "Host" } }), "Only the HTTP client"],
    [post({ note: { in: "cookie", name: "a;b" } }), "cannot be the name of a cookie"],
    [post({ note: { name: "kind" } }), "both set `kind` in the body"],
    [{ request: "GET /a?note=1" }, "both set `note` in the query"],
    [post({ id: { style: "deepObject" } }), "is not for the path"],
    [post({ note: { file: "text" } }), "only a multipart or whole body"],
    [post({}, { contentType: "application/xml" }), "cannot be written as application/xml"],
    [post({}, { accept: "json" }), "not a media type"],
    [post({}, { tool: "a" }), "`tool` is for an MCP server"],
    [{ accept: "text/plain" }, "`accept` is for an HTTP request"],
    [{ fields: { note: "query" } }, "`in` is for an HTTP request"],
  ])("is refused as %j", async (backend, message) => {
    expect(await ofContract(backend)).toEqual(only(message));
  });

  test.each([
    { request: "GET /a/{id}/{kind}.json?x=1" },
    { request: "GET /a/{Id}/{account}", fields: { id: { name: "Id" }, account: { from: "context.a" } } },
    post({ note: { in: "query", name: "id" }, kind: { name: "id" } }),
    post({ note: { in: "whole-body", file: "base64" }, kind: "header" }, { contentType: "image/*" }),
    { fields: { note: { name: "Note" }, x: { value: null } } },
  ])("compiles as %j", async (backend) => {
    expect(await ofContract(backend)).toEqual([]);
  });

  test("must be sent the key to resend", async () => {
    const resend = { idempotency: { class: "non_idempotent_write", resend: true } };
    expect(await ofContract(post({}), resend)).toEqual(only("no field carries it"));
    expect(await ofContract(post({ key: { from: "idempotencyKey" } }), resend)).toEqual([]);
  });
});

describe("a backend in toolc.yaml", () => {
  test.each([
    [{}, "exactly one of"],
    [{ url, command: "a" }, "exactly one of"],
    [{ url, args: [] }, "`args` has no effect"],
    [{ mcp: url, query: {} }, "`query` has no effect"],
    [{ url: "api.example.com" }, "does not start with http"],
    [{ url: "https://a b" }, "is not valid"],
    [{ url: "https://{region}.example.com" }, "holds `{`"],
    [{ mcp: "https://u:${P}@example.com" }, "a user name or a password"],
    [{ url, headers: { "a b": "c" } }, "cannot be the name of a header"],
    [{ url, headers: { A: "1", a: "2" } }, "given twice"],
    [{ url, headers: { A: "a\nb" } }, "no line break"],
    [{ url, headers: { A: "${env:B}" } }, "does not start a variable"],
    [
      { url, headers: { Authorization: "${A}" }, basic: { username: "a", password: "${B}" } },
      "the same header",
    ],
    ...[
      { url: `${url}?api_key=abc123` },
      { url, headers: { Authorization: "Bearer abc123" } },
      { url, headers: { "X-Api-Key": "$KEY" } },
      { url, headers: { Cookie: "locale=en; JSESSIONID=abc123" } },
      { url, query: { accessToken: "abc123" } },
      { url, basic: { username: "${U}", password: "abc123" } },
      { url, basic: { username: "abc123", password: "" } },
      { url, oauth: { tokenUrl: url, clientId: "a", clientSecret: "abc123" } },
      { command: "a", env: { GITHUB_TOKEN: "abc123" } },
      { command: "a", args: ["--api-key", "abc123"] },
      { command: "a", args: ["postgres://u:abc123@h/db"] },
    ].map((settings) => [settings, "copied into generated code"]),
  ])("is refused as %j", async (api, message) => {
    expect(await ofSettings({ api })).toEqual(only(message));
  });

  test.each([
    { url: "${BASE}/v1" },
    {
      url: "https://${HOST}:${PORT}/v1?api-version=1",
      headers: { Authorization: "Bearer ${KEY}", "X-Version": "2" },
    },
    { url, basic: { username: "${KEY}", password: "X" } },
    { url, oauth: { tokenUrl: "/token", clientId: "a", clientSecret: "${S}" } },
    {
      command: "a",
      args: ["--no-auth", "data", "--key-file", "k.pem", "--token", "${T}"],
      env: { MAX_TOKENS: "4000", USE_AUTH: "true" },
    },
  ])("compiles as %j", async (api) => {
    expect(await ofSettings({ api })).toEqual([]);
  });

  test("may not share its URL's variable, and the mistake has a file and a line", async () => {
    const { diagnostics } = await loadFiles({
      "toolc.yaml": `backends:\n  a-b: { url: "${url}" }\n  A_B: { url: "${url}" }\n`,
      "contracts/a.yaml": contract("a"),
    });
    expect(diagnostics).toEqual(only("TOOLC_A_B_URL would be the address of both"));
    expect(diagnostics[0]).toMatchObject({ file: "toolc.yaml", line: 3 });
  });
});
