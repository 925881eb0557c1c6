// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of toolc.yaml.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkImports } from "../../../generator/import/check.js";
import { api, imported, operation, text } from "./support.js";

const url = "https://shop.example/v1";
const secured = (securitySchemes, security = [{ a: [] }]) => ({ components: { securitySchemes }, security });
const client = { type: "oauth2", flows: { clientCredentials: { tokenUrl: "https://shop.example/token" } } };

test.each([
  [{ type: "http", scheme: "bearer" }, { headers: { Authorization: "Bearer ${SHOP_TOKEN}" } }],
  [
    { type: "http", scheme: "basic" },
    { basic: { username: "${SHOP_USERNAME}", password: "${SHOP_PASSWORD}" } },
  ],
  [{ type: "apiKey", in: "header", name: "X-Key" }, { headers: { "X-Key": "${SHOP_API_KEY}" } }],
  [{ type: "apiKey", in: "query", name: "key" }, { query: { key: "${SHOP_API_KEY}" } }],
  [{ type: "apiKey", in: "cookie", name: "sid" }, { headers: { Cookie: "sid=${SHOP_COOKIE}" } }],
  [
    { type: "oauth2", flows: { authorizationCode: {} } },
    { headers: { Authorization: "Bearer ${SHOP_TOKEN}" } },
  ],
  [
    client,
    {
      oauth: {
        tokenUrl: "/token",
        clientId: "${SHOP_CLIENT_ID}",
        clientSecret: "${SHOP_CLIENT_SECRET}",
        scopes: ["read"],
      },
    },
  ],
])("the scheme %j becomes settings", async (a, settings) => {
  const { backends } = await operation("GET /a", {}, {}, secured({ a }, [{ a: ["read"] }]));
  expect(backends).toEqual({ shop: { url, ...settings } });
});

test("a parameter that repeats the credential is not the model's, but a token to act on is", async () => {
  const taking = (description) =>
    operation(
      "POST /a",
      { parameters: [{ name: "token", in: "query", schema: text, description }] },
      {},
      secured({ a: { type: "http", scheme: "bearer" } }),
    );
  expect((await taking("Authentication token. Requires scope: x")).input).toEqual({ type: "object" });
  expect((await taking("The token to revoke.")).input.properties).toHaveProperty("token");
  const bare = await operation("GET /a", { parameters: [{ name: "x-api-key", in: "header", schema: text }] });
  expect([bare.input, bare.backends.shop.headers]).toEqual([
    { type: "object" },
    { "x-api-key": "${SHOP_API_KEY}" },
  ]);
});

test("another server is another backend, which gets no credentials that it does not ask for", async () => {
  const servers = [{ url: "https://{host}.shop.example", variables: { host: { default: "upload" } } }];
  const paths = { "/a": { get: {}, put: { security: [] }, post: { servers, security: [] } } };
  const { root, contract, backends } = await imported(
    api(paths, {}, secured({ a: { type: "http", scheme: "bearer" } })),
  );
  expect(backends).toEqual({
    shop: { url, headers: expect.anything() },
    shop_upload: { url: "https://upload.shop.example" },
  });
  expect(["get_a", "update_a", "create_a"].map((name) => contract(name).backend.name)).toEqual([
    "shop",
    "shop",
    "shop_upload",
  ]);
  expect(await checkImports({ root })).toMatchObject({ ok: true, tools: { length: 3 } });
});

test.each([
  [undefined, "${SHOP_URL}", "SHOP_URL"],
  [[{ url: "/api/v3/" }], "${SHOP_URL}/api/v3", "SHOP_URL"],
  [[{ url: "https://{tenant}.shop.example" }], "https://${SHOP_TENANT}.shop.example", "SHOP_TENANT"],
])("with the servers %j, the import says how to give the address", async (servers, expected, variable) => {
  const { backends, diagnostics } = await imported(api({ "/a": { get: {}, put: {} } }, {}, { servers }));
  expect([backends.shop.url, diagnostics]).toMatchObject([
    expected,
    [{ severity: "warning", remedy: expect.stringContaining(variable) }],
  ]);
});

test("a description cannot name a variable of the user's", async () => {
  const a = { type: "oauth2", flows: { clientCredentials: { tokenUrl: "https://id.example/?a=${HOME}" } } };
  const servers = [{ url: "https://shop.example/${HOME}/{b}", variables: { b: { default: "${PATH}" } } }];
  const { files } = await imported(
    api({ "/a": { get: {} } }, {}, { servers, ...secured({ a }, [{ a: ["${USER}"] }]) }),
  );
  expect(files["toolc.yaml"].match(/\$\{\w+/g).sort()).toEqual([
    "${SHOP_B",
    "${SHOP_CLIENT_ID",
    "${SHOP_CLIENT_SECRET",
    "${SHOP_HOME",
  ]);
});

test("a second API with the same title gets a backend of its own", async () => {
  const { root } = await imported(api({ "/a": { get: {} } }));
  const { contract, backends } = await imported(
    api({ "/b": { get: {} } }, {}, { servers: [{ url: "https://other.example" }] }),
    {},
    root,
  );
  expect([contract("get_b").backend.name, backends]).toEqual([
    "shop2",
    { shop: { url }, shop2: { url: "https://other.example" } },
  ]);
});

test("a name that another API's tool has gets this API's name before it, for good", async () => {
  const chat = api({ "/a": { get: {}, put: {} } }, {}, { info: { title: "Chat" } });
  const { root } = await imported(api({ "/a": { get: {} } }));
  const second = await imported(chat, { file: "chat.json" }, root);
  expect([second.names, second.diagnostics]).toEqual([["chat_get_a", "update_a"], []]);
  rmSync(join(root, "contracts/get_a"), { recursive: true });
  expect(await imported(chat, { file: "chat.json" }, root)).toMatchObject({ written: [], unchanged: 2 });
});
