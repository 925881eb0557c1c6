import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { run } from "../support/command.js";
import { freePort, postgresPrograms, sql, startPostgres } from "../support/postgres-server.js";
import { FIRST_VISIT, SECOND_VISIT, shopApplication } from "./shop.js";
import { OBSERVED, SDK, TELEMETRY } from "./telemetry.js";

/** The earliest that docs/reference/platforms.md allows. */
const COMPATIBILITY_DATE = "2024-09-23";

const WORKER = `
import pg from "pg";
import { postgresLedger } from "toolc/postgres";
import { memoryLedger, sqliteLedger } from "toolc/runtime";
import { openShop, visit } from "./shop.js";
import { observedVisit } from "./telemetry.js";

const ledger = memoryLedger();
const bundles = [];
const shared = openShop(ledger, { replays: (bundle) => bundles.push(bundle.failure.code) });

const routes = {
  visit: (conversation) => visit(shared, conversation),
  bundles: () => bundles,
  async counts() {
    const { records } = await ledger.scan({ kind: "counts" });
    const buckets = records.flatMap(({ body }) => (body.tool === "find" ? body.buckets : []));
    return buckets.flatMap(({ rows }) => rows).reduce((sum, { counts }) => sum + counts.calls, 0);
  },
  async linger(conversation) {
    await visit(shared, conversation);
    await new Promise((resolve) => setTimeout(resolve, 300));
    return routes.counts();
  },
  async postgres(url, ctx) {
    const pool = new pg.Pool({ connectionString: url });
    const gateway = openShop(postgresLedger(pool));
    try {
      return await visit(gateway, "c1");
    } finally {
      ctx.waitUntil(gateway.close().then(() => pool.end()));
    }
  },
  async outage() {
    const kept = memoryLedger();
    let failures = 0;
    const commit = async (changes) => {
      if (changes.some(({ label }) => label === "succeeded") && failures++ === 0) throw new Error("down");
      return kept.commit(changes);
    };
    const gateway = openShop({ ...kept, commit }, { onError() {} });
    const { write, refunds } = await visit(gateway, "c1");
    await gateway.close();
    const { records } = await kept.scan({ kind: "call", labels: ["succeeded"] });
    return { write, refunds, wasRetried: failures > 1, isRecorded: records.length > 0 };
  },
  sqlite: () => sqliteLedger("ledger.db"),
  folder: () => openShop(ledger, { replays: "replays" }),
  prune: () => openShop(ledger, { prune: true }),
  telemetry: () => observedVisit(),
};

export default {
  async fetch(request, env, ctx) {
    try {
      return Response.json(await routes[new URL(request.url).pathname.slice(1)](await request.text(), ctx));
    } catch (error) {
      return Response.json(error.message);
    }
  },
};`;

const WORKERD = `
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [(name = "worker.js", esModule = embed "out/worker.js")],
      compatibilityDate = "${COMPATIBILITY_DATE}",
      compatibilityFlags = ["nodejs_compat"],
    )),
    (name = "internet", network = (allow = ["local"])),
  ],
  sockets = [(name = "http", service = "main", http = ())],
);`;

let workerd: ChildProcess | undefined;
let port = 0;
let log = "";
const ask = async (route, body = "") =>
  (await fetch(`http://127.0.0.1:${port}/${route}`, { method: "POST", body })).json();

beforeAll(async () => {
  const wrangler = {
    name: "shop",
    main: "worker.js",
    compatibility_date: COMPATIBILITY_DATE,
    compatibility_flags: ["nodejs_compat"],
  };
  const root = shopApplication(
    { "worker.js": WORKER, "telemetry.js": TELEMETRY, "wrangler.json": wrangler, "workerd.capnp": WORKERD },
    ["wrangler@4.173.1", "workerd@1.20261217.1", "pg@8.23.1", ...SDK],
  );
  const offline = { WRANGLER_SEND_METRICS: "false", WRANGLER_HIDE_BANNER: "true", XDG_CONFIG_HOME: root };
  const { status, stderr } = run(root, "npx", ["wrangler", "deploy", "--dry-run", "--outdir=out"], offline);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });

  port = await freePort();
  const args = ["serve", "workerd.capnp", "--verbose", `--socket-addr=http=127.0.0.1:${port}`];
  workerd = spawn(join(root, "node_modules/.bin/workerd"), args, { cwd: root });
  workerd.stderr.on("data", (text) => (log += text));
  await vi.waitFor(() => ask("bundles").catch(() => expect.unreachable(log)), { timeout: 30_000 });
});

afterAll(async () => {
  if (workerd?.kill()) await once(workerd, "exit");
  expect(log).not.toMatch(/error|exception|warning/i);
});

test("a gateway at module level serves requests that overlap, and later ones", async () => {
  expect(await Promise.all(["a", "b", "c"].map((id) => ask("visit", id)))).toEqual(
    Array(3).fill(FIRST_VISIT),
  );
  expect(await ask("visit", "a")).toEqual(SECOND_VISIT);
  expect(await ask("bundles")).toContain("INVALID_ARGUMENTS");
});

test("counts reach the ledger though earlier requests ended before their timers", async () => {
  const before = await ask("counts");
  await ask("visit", "d");
  expect(await ask("linger", "e")).toBeGreaterThanOrEqual(before + 4);
});

test.skipIf(!postgresPrograms)(
  "a gateway for each request keeps its writes in PostgreSQL",
  async ({ onTestFinished }) => {
    const server = await startPostgres();
    onTestFinished(() => server.remove());
    const url = await server.database();
    expect(await ask("postgres", url)).toEqual(FIRST_VISIT);
    expect(await ask("postgres", url)).toEqual(SECOND_VISIT);
    // Closing goes on after the response.
    const others =
      "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()";
    await expect.poll(() => sql(url, others), { timeout: 30_000 }).toEqual([]);
  },
);

test("a write's success is recorded after an outage", async () => {
  expect(await ask("outage")).toEqual({
    write: { refunds: 1 },
    refunds: ["ord_1"],
    wasRetried: true,
    isRecorded: true,
  });
});

test("spans and counts reach the application's providers, but gauges are left out", async () => {
  expect(await ask("telemetry")).toEqual({ ...OBSERVED, waiting: undefined });
});

test("scheduled pruning is refused, with a remedy", async () => {
  expect(await ask("prune")).toMatch(/keep no timers.*toolc ledger prune/);
});

test("what needs files is refused, with a remedy", async () => {
  expect(await ask("sqlite")).toMatch(/keep no files.*postgresLedger/);
  expect(await ask("folder")).toMatch(/keep no files.*a function/);
});
