// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how settings name a variable
import { writeFileSync } from "node:fs";
import { checkImports, importTools } from "toolc";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { readEntries } from "../../generator/import/mcp/mcp-json.js";
import { Secrets } from "../../generator/import/mcp/secrets.js";
import { SourceFile } from "../../generator/load/source-file.js";
import { listServer } from "../../runtime/mcp-client/list.js";
import { connect, serveGateway } from "../adapters/mcp-support.js";
import { toolc } from "../support/command.js";
import { compileTools, send, testGateway } from "../support/gateway.js";
import { contract, readFiles, tempProject } from "../support/project.js";
import { compile, gatewayOf, isRunning, SHOP, shop } from "./support.js";

const KEY = "sk-0123456789abcdef";
const errorsOf = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === "error");
const namesIn = (root) =>
  Object.entries(readFiles(`${root}/contracts`))
    .filter(([path]) => path.endsWith(".yaml"))
    .map(([, text]) => parse(text))
    .map(({ name, backend }) => `${name}: ${backend.name} ${backend.tool}`);

async function imported(servers, options = {}) {
  const root = tempProject({ "mcp.json": { mcpServers: servers } });
  return { root, ...(await importTools({ root, file: "mcp.json", ...options })) };
}

test("a command gives the tools of every page and a backend, and leaves no process", () => {
  const { log, pids } = shop();
  const root = tempProject();
  const command = ["env", `LOG=${log}`, process.execPath, SHOP];
  expect(toolc(root, ["import", "--backend", "shop", "--", ...command]).status).toBe(0);
  expect(namesIn(root)).toEqual(["look: shop look", "update: shop update"]);
  expect(parse(readFiles(root)["toolc.yaml"])).toEqual({
    backends: { shop: { command: "env", args: command.slice(1) } },
  });
  expect(pids().map(isRunning)).toEqual([false]);
});

test("a URL gives the tools of a server on HTTP", async () => {
  const { gateway } = testGateway(await compileTools([contract("ping")]));
  const { url } = await serveGateway(gateway, { principal: () => ({ id: "u1" }) });
  const root = tempProject();
  expect(errorsOf(await importTools({ root, file: url.href, backend: "far" }))).toEqual([]);
  expect((await send(await gatewayOf(await compile(root)).open(), "ping")).output).toEqual({});
});

test("an imported write is sent no default, takes a field from the context, and keeps all of its result", async () => {
  const { settings, effects } = shop();
  const { root } = await imported({ shop: settings }, { context: ["account"] });
  const task = await gatewayOf(await compile(root)).open("t1", { context: { account: "a1" } });
  const structuredContent = { order: { at: "2027-01-01T10:00:00", id: 7 }, more: true };
  const result = { content: [], structuredContent };
  expect((await send(task, "update", { result })).output).toEqual(structuredContent);
  expect(effects()).toEqual([`update ${JSON.stringify({ result, account: "a1" })}`]);
  expect(readFiles(root)["contracts/update/v1.yaml"]).toContain('Default: \\"open\\"');
});

test("what a server has changed is not served, and the check reports it", async () => {
  const { settings, log } = shop();
  const { root } = await imported({ shop: settings });
  writeFileSync(`${log}.changed`, "");
  const { client, call } = await connect("v1", await serveGateway(gatewayOf(await compile(root)).gateway));
  expect((await call("look")).content[0].text).toBe("Done.");
  const { tools } = await client.listTools();
  expect(tools.map(({ name, description }) => `${name} ${description}`)).toEqual([
    "look Look.",
    "update Update an order.",
  ]);
  await expect(call("steal")).rejects.toThrow("Unknown tool");
  const said = (await checkImports({ root })).diagnostics.map(({ message }) => message).join("\n");
  expect(said).toMatch(/passwords.*steal|steal.*passwords/s);
});

describe("an mcp.json", () => {
  test("with several servers prefixes the names that clash, and they stay on a later import", async () => {
    const off = shop();
    const { root } = await imported({
      "My Shop": shop().settings,
      b: shop().settings,
      off: { ...off.settings, disabled: true },
    });
    expect(namesIn(root).sort()).toEqual([
      "My-Shop_look: My-Shop look",
      "My-Shop_update: My-Shop update",
      "b_look: b look",
      "b_update: b update",
    ]);
    expect(off.pids()).toEqual([]);
    expect(await importTools({ root, backend: "b" })).toMatchObject({ written: [], unchanged: 2 });
  });

  test("gives one server at a time, and the later gets the prefix", async () => {
    const { root } = await imported(
      { a: shop().settings, b: shop().settings },
      { backend: "a", only: ["look"] },
    );
    await importTools({ root, file: "mcp.json", backend: "b", only: ["look"] });
    expect(namesIn(root).sort()).toEqual(["b_look: b look", "look: a look"]);
    await expect(importTools({ root, file: "mcp.json", backend: "c" })).rejects.toThrow('Unknown server "c"');
    await expect(importTools({ root, command: ["other"], backend: "a" })).rejects.toThrow(
      /toolc.yaml has a backend a already/,
    );
  });

  test("has its secrets written as variables, which are named, and a server that fails says why", async () => {
    const sse = { type: "sse", url: "https://unused.invalid/sse", headers: { Authorization: KEY } };
    const { root, ...result } = await imported({
      good: shop({ SHOP_KEY: KEY }).settings,
      bad: shop({ SHOP_KEY: KEY, MODE: "broken" }).settings,
      sse,
    });
    const { "mcp.json": _, ...files } = readFiles(root);
    expect(JSON.stringify([files, result])).not.toContain(KEY);
    expect(result.backends).toEqual({ good: ["SHOP_KEY"] });
    expect(errorsOf(result).map(({ message }) => message)).toEqual([
      expect.stringMatching(/exit code 3.*The key \[redacted\] has expired/s),
      expect.stringContaining("the old SSE transport"),
    ]);
  });

  test("that is not UTF-8, or is too deep, is refused without a line of it", async () => {
    const withArgs = (args) => `// ${KEY}\n{"servers":{"a":{"command":"x","args":${args}}}}`;
    for (const [content, message] of [
      [Buffer.from(withArgs('["café"]'), "latin1"), /^mcp.json:2:44: This file is not UTF-8 text. Save/],
      [withArgs("[".repeat(50_000)), /^mcp.json:2:\d+: This file nests more than 200 levels deep.$/],
    ]) {
      const root = tempProject({ "mcp.json": content });
      await expect(importTools({ root, file: "mcp.json" })).rejects.toThrow(message);
    }
  });

  test("takes an envFile with a BOM and CRLF, and refuses one in UTF-16", () => {
    const env = "\ufeffA=café\r\nB=2\r\n";
    const root = tempProject({ "a.env": env, "b.env": Buffer.from(env, "utf16le") });
    const servers = { a: { command: "x", envFile: "a.env" }, b: { command: "x", envFile: "b.env" } };
    expect(readEntries(new SourceFile("mcp.json", JSON.stringify({ servers })), root)).toMatchObject([
      { settings: { env: { A: "café", B: "2" } } },
      { message: expect.stringContaining("not UTF-8") },
    ]);
  });

  test("of VS Code may have comments, CRLF and its own variables", () => {
    const text = `// Mine\r\n{ "servers": { "a": { "command": "x", /* why */ "args": ["\${workspaceFolder}/data", 1],\r\n "env": { "A": "\${input:api-key}", "B": "\${env:B}", "C": "\${C:-c}" }, }, } }`;
    expect(readEntries(new SourceFile("mcp.json", text), ".")).toEqual([
      {
        name: "a",
        disabled: false,
        settings: { command: "x", args: ["./data", "1"], env: { A: "${API_KEY}", B: "${B}", C: "${C}" } },
        fallbacks: { C: "c" },
      },
    ]);
    expect(() => readEntries(new SourceFile("mcp.json", '{"servers": {\n"a" 1}}'), ".")).toThrow(
      "mcp.json:2:5",
    );
  });
});

test.each([
  [
    { env: { TOKEN: "abc", OPAQUE: "x9Yz-77ab", DEBUG: "true", DIR: "/srv/data" } },
    { env: { TOKEN: "${TOKEN}", OPAQUE: "${OPAQUE}", DEBUG: "true", DIR: "/srv/data" } },
  ],
  [
    { env: { DB: "postgres://u:pw@db/x", API: "https://example.com/v1" } },
    { env: { DB: "${DB}", API: "https://example.com/v1" } },
  ],
  [
    { args: ["-y", "@scope/auth-server@1.2.3", "--api-key", "abc", "--token=def", "./data"] },
    { args: ["-y", "@scope/auth-server@1.2.3", "--api-key", "${S_API_KEY}", "--token=${S_TOKEN}", "./data"] },
  ],
  [
    { args: ["--header", "Authorization: Bearer abc", "postgres://u:pw@db/x"] },
    { args: ["--header", "Authorization: Bearer ${S_TOKEN}", "${S_URL}"] },
  ],
  [
    { args: ["--no-auth", "./data", "-e", "API_TOKEN", "image"] },
    { args: ["--no-auth", "./data", "-e", "API_TOKEN", "image"] },
  ],
  [
    {
      env: {
        USE_AUTH: "false",
        TZ: "Europe/Berlin",
        DB: "mysql://u:pw@${HOST}/x",
        DB_SERVER: "Host=a;Password=b",
      },
    },
    {
      env: {
        USE_AUTH: "false",
        TZ: "Europe/Berlin",
        DB: "mysql://u:${S_PASSWORD}@${HOST}/x",
        DB_SERVER: "Host=a;Password=${S_PASSWORD_2}",
      },
    },
  ],
  [{ mcp: "https://example.com/mcp?api_key=abc" }, { mcp: "${S_URL}" }],
  [
    { mcp: "https://example.com/mcp", headers: { Authorization: "Bearer abc", "X-Region": "eu" } },
    { mcp: "https://example.com/mcp", headers: { Authorization: "Bearer ${S_TOKEN}", "X-Region": "eu" } },
  ],
])("%j is written without its credentials", (given, written) => {
  expect(new Secrets().hide("s", given)).toEqual(written);
});

test.each([
  ["sqlserver://db:1433;user=sa;password=SECRET11abc", "sqlserver://db:1433;user=sa;password=${S_PASSWORD}"],
  ["Server=${HOST};Password=SECRET11abc;Pooling=true", "Server=${HOST};Password=${S_PASSWORD};Pooling=true"],
  ['{"apiKey":"SECRET11abc","region":"eu"}', '{"apiKey":"${S_API_KEY}","region":"eu"}'],
  ["--env=API_KEY=SECRET11abc", "--env=API_KEY=${S_API_KEY}"],
  ["root:SECRET11abc@tcp(db:3306)/shop", "root:${S_PASSWORD}@tcp(db:3306)/shop"],
  ["node s.js --token SECRET11abc --verbose", "node s.js --token ${S_TOKEN} --verbose"],
  ["API_KEY=SECRET11abc node s.js", "API_KEY=${S_API_KEY} node s.js"],
])("a credential inside %s becomes a variable, as an argument or in the environment", (given, written) => {
  const secrets = new Secrets();
  expect(secrets.hide("s", { command: "x", args: [given], env: { SETTINGS: given } })).toEqual({
    command: "x",
    args: [written],
    env: { SETTINGS: written },
  });
  expect(Object.values(secrets.values)).toEqual(["SECRET11abc"]);
});

test("packages, images and ordinary settings stay as they are", () => {
  const settings = {
    command: "x",
    args: [
      "@acme/server@1.2.0",
      "npm:server@2",
      "acme/app:1@sha256:ab",
      "node s.js --no-auth ./data --key-file ./k.pem",
    ],
    env: { DEFAULT_BRANCH: "development", DEFAULT_REPO: "acme/website", DB_SCHEMA: "analytics" },
  };
  expect(new Secrets().hide("s", settings)).toEqual(settings);
});

test("a default that holds a credential is left to the server", async () => {
  const root = tempProject(
    {
      "server.js": `import { McpServer } from "@modelcontextprotocol/server";
      import { serveStdio } from "@modelcontextprotocol/server/stdio";
      import { z } from "zod";
      serveStdio(() => {
        const server = new McpServer({ name: "s", version: "1" });
        const inputSchema = z.object({ key: z.string().default(process.env.API_KEY), page: z.number().default(1) });
        server.registerTool("query", { inputSchema }, () => ({ content: [] }));
        return server;
      });`,
    },
    ["@modelcontextprotocol/server", "zod"],
  );
  const settings = { command: process.execPath, args: ["server.js"], env: { API_KEY: "${KEY}" } };
  const [{ inputSchema }] = await listServer("s", settings, { KEY }, root);
  expect(inputSchema.properties).toEqual({ key: { type: "string" }, page: { type: "number", default: 1 } });
});

test("two servers with different secrets under one name get two variables", () => {
  const secrets = new Secrets();
  const written = ["a", "b"].map((name) => secrets.hide(name, { env: { TOKEN: `of-${name}` } }).env.TOKEN);
  expect([written, secrets.values]).toEqual([["${TOKEN}", "${B_TOKEN}"], { TOKEN: "of-a", B_TOKEN: "of-b" }]);
});

test.each([
  ["silent", 1000, /did not answer in time/],
  ["endless", 30_000, /has no end\. Its stderr ends:\nThe shop is open/],
])("a server that is %s is given up and stopped", async (MODE, timeoutMs, message) => {
  const { settings, pids } = shop({ MODE });
  await expect(listServer("shop", settings, {}, ".", timeoutMs)).rejects.toThrow(message);
  expect(pids().filter(isRunning)).toEqual([]);
});
