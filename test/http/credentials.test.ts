// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings hold variables
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import fc from "fast-check";
import { httpRequest } from "toolc/http";
import { sqliteLedger } from "toolc/runtime";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Redactor } from "../../runtime/core/redactor.js";
import { expandVariables } from "../../runtime/core/variables.js";
import { brief } from "../support/gateway.js";
import { contract, tempDirectory } from "../support/project.js";
import { clientOf, gatewayTo, generated, json, raw, serve, variable } from "./support.js";

const base64 = (text) => Buffer.from(text).toString("base64");
const env = {
  KEY: "Qx7/key+one=1",
  CUSTOM: "Zr9custom&two",
  PASSWORD: "Wm3pass word",
  ACCOUNT: "AC12345678",
  REGION: "eu-central-1",
};
const settings = {
  query: { key: variable("KEY") },
  headers: { "X-Custom": variable("CUSTOM"), "X-Region": variable("REGION") },
  basic: { username: variable("ACCOUNT"), password: variable("PASSWORD") },
};
const fields = { "X-User": { in: "header", from: "context.user_token" } };
const tools = await generated(
  [
    contract("read", { backend: { name: "api", request: "GET /a", fields }, attachments: ["*/*"] }),
    contract("write", {
      backend: { name: "api", request: "POST /a", fields },
      idempotency: "non_idempotent_write",
    }),
  ],
  settings,
);

describe("a backend's settings", () => {
  test("stop the start if a variable is missing, and name each one", () => {
    expect(() => gatewayTo(undefined, tools, { env: { ...env, KEY: "" } })).toThrow(
      "The backend api needs these environment variables, which are not set: API_URL, KEY.",
    );
  });

  test.each([
    ["ftp://127.0.0.1", {}, "The `url` of the backend api does not start with http:// or https://."],
    ["http://a:b@127.0.0.1", {}, "The `url` of the backend api holds a user name or a password."],
    [
      "http://127.0.0.1",
      { CUSTOM: "a\nb" },
      "The header X-Custom of the backend api holds a character that no header can.",
    ],
  ])("stop it for %s with %j", (url, more, message) => {
    expect(() => gatewayTo(url, tools, { env: { ...env, ...more } })).toThrow(new TypeError(message));
  });

  test("are sent, without the line break that ends a variable", async () => {
    const { url, requests } = await serve();
    const padded = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, `${value}\r\n`]));
    await clientOf(url, settings, padded).run("GET /a");
    expect(requests[0]).toMatchObject({
      url: `/a?key=${encodeURIComponent(env.KEY)}`,
      headers: { "x-custom": env.CUSTOM, authorization: `Basic ${base64(`${env.ACCOUNT}:${env.PASSWORD}`)}` },
    });
  });
});

describe("a backend that echoes its credentials", () => {
  const LEAK = new RegExp(
    ["Qx7", "Zr9", "Wm3", "Hk5", base64(env.KEY), base64(`${env.ACCOUNT}:${env.PASSWORD}`)].join("|"),
  );
  const echoOf = ({ url, headers }) => ({
    url,
    headers,
    [env.CUSTOM]: [base64(env.KEY), env.PASSWORD, env.ACCOUNT],
  });
  const ECHOES = {
    ...Object.fromEntries(
      [200, 400, 429, 500].map((status) => [status, (seen) => json(status, echoOf(seen))]),
    ),
    text: (seen) =>
      raw({ "content-type": "text/plain" }, JSON.stringify(echoOf(seen)).replaceAll("/", "\\/")),
    "broken JSON": (seen) =>
      raw({ "content-type": "application/json" }, JSON.stringify(echoOf(seen)).slice(1)),
    page: () => raw({ "content-type": "text/html" }, `<p>${env.CUSTOM.replace("&", "&amp;")}`, 403),
    "the edge of a quote": () => raw({}, "a ".repeat(502) + env.KEY, 400),
    location: ({ url }) => raw({ location: url }, "", 201),
    redirect: ({ url }) => raw({ location: url }, "", 302),
    link: ({ url }) => json(200, {}, { link: `<${url.replace("key", "k")}>; rel=next` }),
    file: () => raw({ "content-type": "application/pdf" }, env.KEY),
  };

  test.each(Object.keys(ECHOES))(
    "leaks none to a result, an event, an error or the ledger: %s",
    async (what) => {
      const { url, requests } = await serve((response, seen) => ECHOES[what](seen)(response));
      const folder = tempDirectory();
      const ledger = sqliteLedger(join(folder, "ledger.db"));
      const { call, gateway, events, errors } = gatewayTo(url, tools, {
        env,
        ledger,
        context: { user_token: "Hk5usertoken" },
      });
      const outcomes = [await call("read"), await call("write")];
      await gateway.close();
      const stored = readdirSync(folder).map((file) => readFileSync(join(folder, file), "latin1"));
      expect(requests.at(-1).method).toBe("POST");
      expect(inspect([outcomes, events, errors], { depth: null, maxStringLength: null })).not.toMatch(LEAK);
      expect(LEAK.test(stored.join())).toBe(false);
    },
  );

  test("still gives the account and the region", async () => {
    const { url } = await serve((response, seen) => json(200, echoOf(seen))(response));
    const output = await clientOf(url, settings, env).run("GET /a");
    expect(output.headers).toMatchObject({ "x-region": env.REGION, authorization: "Basic [redacted]" });
    expect(output["[redacted]"]).toEqual(["[redacted]", "[redacted]", env.ACCOUNT]);
  });

  test("hides a user's name that is the key", async () => {
    const { url } = await serve(json(200, env.ACCOUNT));
    const basic = { username: variable("ACCOUNT"), password: "" };
    expect(await clientOf(url, { basic }, env).run("GET /a")).toBe("[redacted]");
  });

  test("leaks none through httpRequest", async () => {
    const { url } = await serve((response, seen) => json(200, [seen.url, seen.headers])(response));
    const headers = {
      Authorization: "Bearer Qx7token",
      Cookie: "s=Zr9cookie",
      "X-Mine": "Wm3other",
      "Idempotency-Key": "key-12345",
    };
    const ctx = { signal: new AbortController().signal };
    const { body } = await httpRequest(ctx, `${url}/a?api_key=Hk5query`, { headers, secrets: ["Wm3other"] });
    expect(JSON.stringify(body)).not.toMatch(LEAK);
    expect(body[1]["idempotency-key"]).toBe("key-12345");
  });
});

describe("a variable", () => {
  test.each([
    [{ headers: { Authorization: "Bearer ${TEAM}" } }, true],
    [{ headers: { "X-Anything": "${WHATEVER}" } }, true],
    [{ url: "https://h/bot${TOKEN}" }, true],
    [{ url: "https://h/hooks/${HOOK}" }, true],
    [{ url: "https://h/?api_key=${APP_ID}" }, true],
    [{ env: { GITHUB_PAT: "${A}" } }, true],
    [{ args: ["--token=${ROOT}"] }, true],
    [{ url: "https://${SHOP}.example.com" }, false],
    [{ url: "${BASE}" }, false],
    [{ url: "https://h/accounts/${ACCOUNT_SID}" }, false],
    [{ basic: { username: "${WHO}" } }, false],
    [{ oauth: { clientId: "${AUTH_CLIENT_ID}" } }, false],
    [{ headers: { "OpenAI-Organization": "${OPENAI}" } }, false],
    [{ args: ["${DATA_DIR}"] }, false],
  ])("in %j is a credential: %s", (written, expected) => {
    const { secrets } = expandVariables("api", written, new Proxy({}, { get: () => "some-long-value" }));
    expect(secrets).toEqual(expected ? ["some-long-value"] : []);
  });

  test.each([
    ["Authorization", "Bearer abcdefgh", ["abcdefgh"]],
    ["Authorization", `Basic ${base64("user:pass")}`, [base64("user:pass"), "pass"]],
    ["Cookie", "theme=dark; s=abcdefgh", ["abcdefgh"]],
  ])("that is the whole header %s: %s gives up its parts", (name, WHOLE, parts) => {
    expect(expandVariables("api", { headers: { [name]: variable("WHOLE") } }, { WHOLE }).secrets).toEqual(
      parts,
    );
  });

  test("that is a URL gives up its password", () => {
    const given = { DB_URL: "postgres://u:pass1234@h/db" };
    expect(expandVariables("db", { env: { DB_URL: variable("DB_URL") } }, given).secrets).toEqual([
      "pass1234",
    ]);
  });
});

describe("a Redactor", () => {
  test("hides a short secret only as a whole word", () => {
    expect(new Redactor(["test", "1"]).text("latest test 1 a%20test")).toBe(
      "latest [redacted] 1 a%20[redacted]",
    );
  });

  test("finds any secret in any of its encodings, wherever it starts", () => {
    const encodings = [
      (text) => text,
      encodeURIComponent,
      (text) => encodeURIComponent(encodeURIComponent(text)),
      (text) => new URLSearchParams({ text }).toString(),
      JSON.stringify,
      base64,
      (text) => Buffer.from(text).toString("base64url"),
      (text) => encodeURIComponent(base64(text)),
    ];
    const secret = fc
      .string({ unit: fc.constantFrom(...'aZ09-_+/=&%"\\.*(?~ é😀'), minLength: 8 })
      .map((s) => `a${s}a`);
    const property = fc.property(secret, fc.string(), (secret, around) => {
      const redactor = new Redactor([secret]);
      return encodings.every((encode) => redactor.finds(encode(around + secret + around)));
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

describe("client credentials", () => {
  let serial = 0;
  const issue = (more) => (response) =>
    json(200, { access_token: `token-number-${++serial}`, ...more })(response);
  const oauthOf = ({ url }) => ({
    tokenUrl: `${url}/token`,
    clientId: "id",
    clientSecret: "s:t",
    scopes: ["a", "b"],
  });
  const setUp = async (tokenAnswers, answers = []) => {
    serial = 0;
    const [issuer, api] = [await serve(...tokenAnswers), await serve(...answers)];
    const used = () => api.requests.map(({ headers }) => headers.authorization.at(-1)).join("");
    return { issuer, api, used, ...clientOf(api.url, { oauth: oauthOf(issuer) }) };
  };

  test("give one token to overlapping calls, and a new one before it expires", async () => {
    const { issuer, used, run } = await setUp([issue({ expires_in: 3600 })]);
    await Promise.all([run("GET /a"), run("GET /a")]);
    await run("GET /a");
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3590_000 });
    onTestFinished(() => void vi.useRealTimers());
    await run("GET /a");
    expect(used()).toBe("1112");
    expect(issuer.requests[0]).toMatchObject({
      body: "grant_type=client_credentials&scope=a+b",
      headers: { authorization: `Basic ${base64("id:s%3At")}` },
    });
  });

  test("are renewed once after a 401, for all the calls that met it", async () => {
    const onlySecond = (response, { headers }) =>
      json(headers.authorization.endsWith("2") ? 200 : 401, headers.authorization)(response);
    const { issuer, run } = await setUp([issue()], [onlySecond]);
    expect(await Promise.all([run("POST /a"), run("POST /a")])).toEqual(Array(2).fill("Bearer [redacted]"));
    expect(issuer.requests).toHaveLength(2);
  });

  test("end in a refusal after a second 401", async () => {
    const { used, run } = await setUp([issue()], [json(401)]);
    await expect(run("POST /a")).rejects.toMatchObject({ outcome: "refused", status: 401 });
    expect(used()).toBe("12");
  });

  test("go in the body to a server that refuses them in a header", async () => {
    const { issuer, run } = await setUp([json(401), issue({ expires_in: 0 })]);
    await run("GET /a");
    await run("GET /a");
    expect(issuer.requests.map(({ body }) => body.includes("client_secret=s%3At"))).toEqual([
      false,
      true,
      true,
    ]);
  });

  test.each([
    ["refuses", json(400)],
    ["fails", json(500)],
    ["redirects", raw({ location: "/b" }, "", 307)],
    ["gives no token", json(200)],
    ["hangs", () => {}],
  ])("send nothing if the issuer %s, and are asked for again", async (_, answer) => {
    let isMended = false;
    const { api, run } = await setUp([(response) => (isMended ? issue() : answer)(response)]);
    await expect(run("POST /a", {}, { timeoutMs: 400 })).rejects.toMatchObject({
      outcome: "unavailable",
      status: undefined,
    });
    expect(api.requests).toEqual([]);
    isMended = true;
    expect(await run("POST /a")).toEqual({});
  });

  test("that fail leave a write failed, and tell the application why", async () => {
    const { url } = await serve(json(401));
    const oauth = { tokenUrl: "/token", clientId: "id", clientSecret: variable("KEY") };
    const write = contract("write", {
      backend: { name: "api", request: "POST /a" },
      idempotency: "non_idempotent_write",
    });
    const { call, errors } = gatewayTo(url, await generated([write], { oauth }), { env });
    expect(brief(await call("write"))).toBe("failed BACKEND_UNAVAILABLE");
    expect(errors[0].message).toBe("The token endpoint of the backend api answered with HTTP 401.");
  });
});
