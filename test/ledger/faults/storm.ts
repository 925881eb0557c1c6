import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const WORKERS = 4;

/**
 * Races four processes on a ledger, killing one after another and replacing it. `restart` is called
 * `restarts` times along the way.
 */
export async function storm({ root, place, folder, kills, restarts = 0, restart }) {
  mkdirSync(join(folder, "world"));
  const args = [root, place, folder];
  const start = () => {
    const child = fork(new URL("worker.js", import.meta.url), args, { execArgv: [] });
    const exit = once(child, "exit");
    // A process is killed only once it has got as far as a write.
    return { child, exit, ready: Promise.race([once(child, "message"), exit]) };
  };
  const workers = Array.from({ length: WORKERS }, start);
  try {
    for (let kill = 0, restarted = 0; kill < kills; kill++) {
      const { child, ready, exit } = workers[kill % WORKERS];
      await ready;
      await sleep(50 + Math.random() * 150);
      child.kill("SIGKILL");
      const [code, signal] = await exit;
      if (signal !== "SIGKILL") throw new Error(`A worker ended by itself (${signal ?? code}).`);
      workers[kill % WORKERS] = start();
      if (kill + 1 < (kills * (restarted + 1)) / (restarts + 1) || restarted === restarts) continue;
      await restart();
      restarted++;
    }
  } finally {
    for (const { child } of workers) child.kill("SIGKILL");
    await Promise.all(workers.map(({ exit }) => exit));
  }
}
