import { spawn } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { freePort, sql, unprivileged } from "./postgres-server.js";

/** The program's path, if it is installed. */
export const pgbouncer = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
  .map((folder) => join(folder, "pgbouncer"))
  .find((path) => existsSync(path));

/** Puts pgbouncer, in transaction mode, before the database at `url` until the test ends. Returns the new URL. */
export async function startPgbouncer(url) {
  const pooled = new URL(url);
  const { hostname, port, username, password } = pooled;
  pooled.port = String(await freePort());
  const user = unprivileged();
  const cwd = mkdtempSync(join(tmpdir(), "toolc-pgbouncer-"));
  if (user.uid) chownSync(cwd, user.uid, user.gid);
  writeFileSync(join(cwd, "users"), `"${username}" "${password}"\n`);
  // Few server connections, taken in turn, so that a client seldom gets the same one twice.
  const settings = `[databases]
* = host=${hostname} port=${port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${pooled.port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`;
  writeFileSync(join(cwd, "pgbouncer.ini"), settings);
  const child = spawn(pgbouncer, ["pgbouncer.ini"], { cwd, ...user, stdio: ["ignore", "ignore", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => {
    log += text;
  });
  onTestFinished(() => {
    child.kill("SIGKILL");
    rmSync(cwd, { recursive: true, force: true });
  });
  while (!(await sql(pooled.href, "SELECT 1").catch(() => false))) {
    if (child.exitCode !== null) throw new Error(`pgbouncer did not start:\n${log}`);
    await sleep(25);
  }
  return pooled.href;
}
