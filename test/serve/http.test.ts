import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { exportJWK, exportSPKI, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { toolc } from "../support/command.js";
import { contract } from "../support/project.js";
import {
  bareProject,
  loopback,
  mockApi,
  overHttp,
  read,
  refusal,
  start,
  variable,
  write,
} from "./support.js";

type Server = Awaited<ReturnType<typeof start>>;

const TOKENS = { ANN: "a".repeat(32), BOB: "b".repeat(32), EVE: "e".repeat(32), TOOLC_TOKEN: "t".repeat(32) };
const AUDIENCE = "https://tools.example.com/mcp";
const HTTP = ["--http", "0"];
const until = (check) => vi.waitFor(check, { timeout: 20_000 });

const shop = (api, serve) =>
  bareProject({
    "toolc.yaml": { backends: { api: { url: api.url } }, serve },
    "contracts/get_order.yaml": read("get_order", { tags: ["orders"] }),
    "contracts/refund.yaml": write("refund", { tags: ["money"] }),
    "contracts/close_order.yaml": write("close_order", { approval: "required" }),
    "contracts/get_account.yaml": contract("get_account", {
      tags: ["account"],
      backend: { name: "api", request: "GET /accounts/{id}", fields: { id: { from: "context.account_id" } } },
    }),
  });

const clientInfo = { name: "test", version: "1" };
const INITIALIZE = {
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo },
};

/** One request to the server under test. Unlike `fetch`, this can set `Host`. */
async function post({ url }, token, headers = {}, message = INITIALIZE) {
  const sent = request(url, {
    method: "POST",
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...headers,
    },
  });
  const [response] = await once(sent.end(JSON.stringify({ jsonrpc: "2.0", id: 1, ...message })), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

describe("static tokens", async () => {
  const api = await mockApi();
  let server: Server;
  let root: string;
  beforeAll(async () => {
    const tokens = [
      { token: variable("ANN"), principal: "ann", tags: "all", context: { account_id: 7 } },
      { token: variable("BOB"), principal: "bob", tags: ["money", "nonesuch"] },
      { token: variable("EVE"), principal: "eve", tags: ["nonesuch"] },
    ];
    const settings = { tokens, hosts: ["tools.example.com"], origins: ["app.example.com"], maxBytes: 2000 };
    root = shop(api, settings);
    server = await start(root, HTTP, { ...TOKENS, BOB: `${TOKENS.BOB}\r\n` });
  });

  it("listens on loopback, prints its port, and names a tag that no tool has", () => {
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:[1-9]\d+\/mcp$/);
    expect(server.stderr).toContain('The token of eve has the tag "nonesuch"');
  });

  describe.each([false, true])("on the revision of 2026: %s", (modern) => {
    it("lists and calls only the tools of a token's tags", async () => {
      const [ann, bob, eve] = await Promise.all(
        [TOKENS.ANN, TOKENS.BOB, TOKENS.EVE].map((token) => overHttp(server, token, { modern })),
      );
      expect([ann.names.length, bob.names, eve.names]).toEqual([4, ["refund"], []]);
      expect(await ann.call("get_account")).toMatchObject({ path: "/accounts/7" });
      await expect(bob.call("get_order", { id: "o1" })).rejects.toThrow("Unknown tool");
      await expect(eve.call("refund", { id: "o1" })).rejects.toThrow("Unknown tool");
    });

    it("keeps each principal's results apart, and the token from the backend", async () => {
      const [ann, bob] = await Promise.all(
        [TOKENS.ANN, TOKENS.BOB].map((token) => overHttp(server, token, { modern })),
      );
      const id = `p-${modern}`;
      const { number } = await ann.call("refund", { id });
      expect(await bob.call("refund", { id })).toEqual({ path: `/refunds/${id}`, number: number + 1 });
      expect(await ann.call("refund", { id })).toHaveProperty("replayed", true);
      expect(JSON.stringify(api.requests)).not.toMatch(/aaaa|bbbb|authorization/);
    });

    it("lets no caller approve its own call, which runs when it is sent again after an operator has", async () => {
      const onAsk = vi.fn(() => ({ action: "accept", content: {} }));
      const { call } = await overHttp(server, TOKENS.ANN, { modern, onAsk });
      const { approval } = await call("close_order", { id: `c-${modern}` });
      expect(toolc(root, ["ledger", "approve", approval]).status).toBe(0);
      expect(await call("close_order", { id: `c-${modern}` })).toHaveProperty("path");
      expect(onAsk).not.toHaveBeenCalled();
    });
  });

  it.each([undefined, "wrong", TOKENS.ANN.slice(1), `${TOKENS.ANN}a`, TOKENS.TOOLC_TOKEN])(
    "answers 401 to the token %s",
    async (token) => {
      const { status, headers } = await post(server, token);
      expect([status, headers["www-authenticate"]]).toEqual([401, expect.stringMatching(/^Bearer /)]);
    },
  );

  it.each([
    [{ host: "other.example.com" }, 403],
    [{ host: "tools.example.com" }, 200],
    [{ origin: "https://other.example.com" }, 403],
    [{ origin: "null" }, 403],
    [{ origin: "https://app.example.com" }, 200],
  ])("answers %o with %i", async (headers, status) => {
    expect(await post(server, TOKENS.ANN, headers)).toMatchObject({ status });
  });

  it("refuses a body past the cap", async () => {
    const message = { ...INITIALIZE, padding: "x".repeat(2000) };
    expect(await post(server, TOKENS.ANN, {}, message)).toMatchObject({ status: 413 });
  });

  const open = async (token) => ({ "mcp-session-id": (await post(server, token)).headers["mcp-session-id"] });
  const ping = async (token, session) => (await post(server, token, session, { method: "ping" })).status;

  it("lets only its owner use a session", async () => {
    const session = await open(TOKENS.ANN);
    const statuses = await Promise.all(
      [TOKENS.ANN, TOKENS.BOB, undefined].map((token) => ping(token, session)),
    );
    expect(statuses).toEqual([200, 404, 401]);
  });

  it("closes a principal's oldest sessions, and nobody else's", async () => {
    const [others, oldest] = [await open(TOKENS.ANN), await open(TOKENS.EVE)];
    const [newer] = await Promise.all(Array.from({ length: 100 }, () => open(TOKENS.EVE)));
    const statuses = [ping(TOKENS.EVE, oldest), ping(TOKENS.EVE, newer), ping(TOKENS.ANN, others)];
    expect(await Promise.all(statuses)).toEqual([404, 200, 200]);
  });

  it("answers the writes that are running when it is stopped", async () => {
    const clients = [
      await overHttp(server, TOKENS.ANN),
      await overHttp(server, TOKENS.BOB, { modern: true }),
    ];
    const answers = clients.map(({ call }) => call("refund", { id: "slow" }));
    await until(() => expect(api.held).toHaveLength(2));
    server.child.kill("SIGTERM");
    await until(() => expect(server.stderr).toContain("Stopping"));
    api.release();
    expect(await Promise.all(answers)).toMatchObject([{ path: "/refunds/slow" }, { path: "/refunds/slow" }]);
    expect(await server.exited).toBe(0);
  });
});

it("gives TOOLC_TOKEN every tool, and passes --search on", async () => {
  const args = [...HTTP, "--search", "--context", "account_id=a"];
  const server = await start(shop(await mockApi()), args, TOKENS);
  const { names, client } = await overHttp(server, TOKENS.TOOLC_TOKEN);
  expect(names).not.toContain("get_order");
  const found = await client.callTool({ name: names[0], arguments: { query: "close order" } });
  expect(found.content[0].text).toContain("close_order");
});

describe("JWTs", async () => {
  const api = await mockApi();
  const keys = await generateKeyPair("ES256");
  let issuer: { url: string };
  let server: Server;
  const claimsOf = (claims) => ({
    iss: issuer.url,
    aud: AUDIENCE,
    sub: "kim",
    exp: Math.floor(Date.now() / 1000) + 600,
    scope: "openid account",
    org: "org_1",
    ...claims,
  });
  const sign = (claims, key = keys.privateKey, alg = "ES256") =>
    new SignJWT(claimsOf(claims)).setProtectedHeader({ alg, kid: "k1" }).sign(key);

  beforeAll(async () => {
    const jwk = { ...(await exportJWK(keys.publicKey)), kid: "k1" };
    issuer = await loopback(({ url }) => {
      if (url === "/keys") return { keys: [jwk] };
      const metadata = { issuer: issuer.url, jwks_uri: `${issuer.url}/keys` };
      return url.startsWith("/.well-known/oauth-authorization-server") ? metadata : undefined;
    });
    const jwt = { issuer: issuer.url, audience: AUDIENCE, context: { account_id: "org" } };
    const tokens = [{ token: variable("BOB"), principal: "bob", tags: ["money"] }];
    server = await start(shop(api, { jwt, tokens }), [...HTTP, "--context", "account_id=default"], TOKENS);
  });

  it("takes the tags and the context from the claims", async () => {
    const { names, call } = await overHttp(server, await sign());
    expect(names).toEqual(["get_account"]);
    expect(await call("get_account")).toMatchObject({ path: "/accounts/org_1" });
  });

  it.each([undefined, "", "all", "*", "openid", { orders: true }])(
    "gives the scope %o no tools",
    async (scope) => {
      expect((await overHttp(server, await sign({ scope }), { modern: true })).names).toEqual([]);
    },
  );

  it("ends a session's tools with the token's tags", async () => {
    const session = { "mcp-session-id": (await post(server, await sign())).headers["mcp-session-id"] };
    const list = async (claims) =>
      (await post(server, await sign(claims), session, { method: "tools/list" })).status;
    expect([await list({ jti: "renewed" }), await list({ scope: "" }), await list({ sub: "lee" })]).toEqual([
      200, 404, 404,
    ]);
  });

  it.each([
    ["has expired", () => sign({ exp: Math.floor(Date.now() / 1000) - 2 })],
    ["never expires", () => sign({ exp: undefined })],
    ["is not valid yet", () => sign({ nbf: Math.floor(Date.now() / 1000) + 500 })],
    ["is another issuer's", () => sign({ iss: "https://other.example.com" })],
    ["is for another audience", () => sign({ aud: "https://other.example.com" })],
    ["names nobody", () => sign({ sub: "" })],
    ["names a static token's principal", () => sign({ sub: "bob" })],
    ["lacks a claim of the context", () => sign({ org: undefined })],
    ["has another key's signature", async () => sign({}, (await generateKeyPair("ES256")).privateKey)],
    ["has no signature", () => new UnsecuredJWT(claimsOf()).encode()],
    [
      "is signed with the public key",
      async () => sign({}, Buffer.from(await exportSPKI(keys.publicKey)), "HS256"),
    ],
    ["is no JWT", () => "a.b.c"],
  ])("answers 401 to one that %s", async (_, make) => {
    expect(await post(server, await make())).toMatchObject({ status: 401 });
  });

  it("points a client without a token to the issuer", async () => {
    const [, url] = /resource_metadata="(.+?)"/.exec((await post(server)).headers["www-authenticate"]);
    expect(url).toBe(new URL("/.well-known/oauth-protected-resource/mcp", server.url).href);
    expect(await (await fetch(url)).json()).toEqual({
      resource: server.url,
      authorization_servers: [issuer.url],
      scopes_supported: ["account", "money", "orders"],
    });
  });

  it("takes a named JWKS, another claim for tags, and a public URL", async () => {
    const jwt = {
      issuer: `${issuer.url}/t`,
      audience: AUDIENCE,
      jwks: `${issuer.url}/keys`,
      tagsClaim: "roles",
      tags: ["orders"],
    };
    const other = await start(shop(api, { jwt, url: AUDIENCE }), [...HTTP, "--context", "account_id=a"]);
    const { names } = await overHttp(other, await sign({ iss: jwt.issuer, roles: ["money"] }));
    expect(names).toEqual(["get_order", "refund"]);
    const { headers } = await post(other, undefined, { host: "tools.example.com" });
    expect(headers["www-authenticate"]).toContain(
      "https://tools.example.com/.well-known/oauth-protected-resource/mcp",
    );
  });

  const token = (name, more) => ({ token: variable(name), principal: name, tags: ["money"], ...more });
  const jwt = (more) => ({
    jwt: { issuer: issuer.url, audience: AUDIENCE, context: { account_id: "org" }, ...more },
  });
  it.concurrent.each([
    ["no tokens", () => ({}), /^2 .*needs tokens/],
    ["a short token", () => ({ tokens: [token("SHORT")] }), /^2 .*at least 32/],
    ["a missing variable", () => ({ tokens: [token("UNSET")] }), /^2 toolc: `serve` .*: UNSET\.\n$/],
    ["a token in the file", () => ({ tokens: [token("ANN", { token: TOKENS.ANN })] }), /^1 .*one variable/s],
    [
      "a shared token",
      () => ({ tokens: [token("ANN"), token("ANN", { principal: "b" })] }),
      /^2 .*the same as/,
    ],
    ["a token without its context", () => ({ tokens: [token("ANN", { tags: "all" })] }), /^2 .*token of ANN/],
    ["JWTs without their context", () => jwt({ context: {} }), /^2 .*serve\.jwt\.context/],
    ["metadata of another issuer", () => jwt({ issuer: `${issuer.url}/t` }), /^2 .*its issuer is/],
    ["keys without TLS", () => jwt({ jwks: "file:///keys.json" }), /^2 .*must be an https/],
  ])("does not start with %s", async (_, settings, expected) => {
    expect(await refusal(shop(api, settings()), HTTP, { ANN: TOKENS.ANN, SHORT: "secret" })).toMatch(
      expected,
    );
  });
});
