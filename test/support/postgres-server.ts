import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  chownSync,
  existsSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";
const debianVersions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];

/** The folder of PostgreSQL's server programs, if they are installed. */
export const postgresPrograms = [
  ...(process.env.PATH ?? "").split(delimiter),
  ...debianVersions.map((version) => join(DEBIAN, version, "bin")),
].find((folder) => ["initdb", "postgres"].every((program) => existsSync(join(folder, program))));

/** Runs statements on a connection of their own, and returns the rows. */
export async function sql(url, text, values = undefined) {
  const client = new pg.Client(url);
  client.on("error", () => {});
  try {
    await client.connect();
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** A loopback port that nothing listens on. */
export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** PostgreSQL and pgbouncer refuse to run as root. */
export function unprivileged() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

/** A throwaway server on loopback, with a password of its own. `settings` are those of postgresql.conf. */
export async function startPostgres(settings = {}) {
  if (!postgresPrograms) throw new Error("PostgreSQL's initdb and postgres are not installed.");
  const user = unprivileged();
  const cwd = mkdtempSync(join(tmpdir(), "toolc-postgres-"));
  const password = randomUUID();
  writeFileSync(join(cwd, "password"), password);
  if (user.uid) for (const path of [cwd, join(cwd, "password")]) chownSync(path, user.uid, user.gid);
  const setup = "-D data -U toolc -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync";
  execFileSync(join(postgresPrograms, "initdb"), setup.split(" "), { cwd, ...user, stdio: "pipe" });

  const port = await freePort();
  const urlOf = (database) => `postgres://toolc:${password}@127.0.0.1:${port}/${database}`;
  const options = Object.entries({
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    ...settings,
  });
  const args = ["-D", "data", ...options.flatMap(([name, value]) => ["-c", `${name}=${value}`])];
  const output = openSync(join(cwd, "log"), "a");
  const log = () => readFileSync(join(cwd, "log"), "utf8");
  let child = null;
  let databases = 0;
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const discard = () => {
    child.kill("SIGQUIT");
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
  };

  async function start() {
    child = spawn(join(postgresPrograms, "postgres"), args, {
      cwd,
      ...user,
      stdio: ["ignore", output, output],
    });
    while (!(await sql(urlOf("postgres"), "SELECT 1").catch(() => false))) {
      if (!isRunning()) throw new Error(`PostgreSQL did not start:\n${log()}`);
      await sleep(25);
    }
  }

  /** Stops at once, with no checkpoint: the next start recovers from the log, as after a crash. */
  async function crash() {
    if (!isRunning()) return;
    child.kill("SIGQUIT");
    await once(child, "exit");
  }

  process.on("exit", discard);
  await start();
  return {
    port,
    password,
    log,
    start,
    crash,
    /** The URL of a new, empty database. */
    async database(clauses = "") {
      const name = `test_${++databases}`;
      await sql(urlOf("postgres"), `CREATE DATABASE ${name} ${clauses}`);
      return urlOf(name);
    },
    /** The URL of a new, empty schema, which is much quicker to make. */
    async schema() {
      const name = `test_${++databases}`;
      await sql(urlOf("postgres"), `CREATE SCHEMA ${name}`);
      return `${urlOf("postgres")}?options=-csearch_path%3D${name}`;
    },
    async remove() {
      await crash();
      process.off("exit", discard);
      discard();
    },
  };
}
