import { mkdirSync, readdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { FileChange } from "./change.js";

const STAGING_PREFIX = ".toolc-staging-";
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Makes all of the changes, or none. Every new text is on the disk before the first file is replaced,
 * a failure after that is undone, and a signal waits until the end.
 */
export async function applyChanges(root: string, changes: FileChange[]): Promise<void> {
  if (changes.length === 0) return;
  const stagingOf = ({ folder }: FileChange): string => join(root, folder, STAGING_PREFIX + process.pid);
  const stagedPath = (change: FileChange, index: number): string => join(stagingOf(change), String(index));
  const targetOf = ({ folder, path }: FileChange): string => join(root, folder, path);

  await holdingSignals(() => {
    const made: string[] = [];
    const done: FileChange[] = [];
    try {
      for (const directory of new Set(changes.map((change) => dirname(targetOf(change))))) {
        mkdirSync(directory, { recursive: true });
      }
      for (const staging of new Set(changes.map(stagingOf))) {
        removeAbandonedStaging(dirname(staging));
        mkdirSync(staging, { recursive: true });
        made.push(staging);
      }
      for (const [index, change] of changes.entries()) {
        if (change.after === undefined) continue;
        // A user's own file keeps its permissions.
        const mode = change.before === undefined ? undefined : statSync(targetOf(change)).mode;
        writeFileSync(stagedPath(change, index), change.after, { mode });
      }
      for (const [index, change] of changes.entries()) {
        const target = targetOf(change);
        if (change.after === undefined) rmSync(target);
        else
          renameSync(
            stagedPath(change, index),
            change.before === undefined ? target : realpathSync.native(target),
          );
        done.push(change);
      }
    } catch (error) {
      for (const change of done.reverse()) {
        if (change.before === undefined) rmSync(targetOf(change));
        else writeFileSync(targetOf(change), change.before);
      }
      throw error;
    } finally {
      for (const staging of made) rmSync(staging, { recursive: true, force: true });
    }
  });
}

/** Clears up after runs that were killed outright. */
function removeAbandonedStaging(directory: string): void {
  for (const name of readdirSync(directory)) {
    if (name.startsWith(STAGING_PREFIX) && !isRunning(Number(name.slice(STAGING_PREFIX.length)))) {
      rmSync(join(directory, name), { recursive: true, force: true });
    }
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

async function holdingSignals(work: () => void): Promise<void> {
  let received: NodeJS.Signals | undefined;
  const hold = (signal: NodeJS.Signals): void => {
    received = signal;
  };
  for (const signal of SIGNALS) process.on(signal, hold);
  try {
    work();
  } finally {
    // Signals are delivered when the event loop polls, which it has surely done after two turns.
    await setImmediate();
    await setImmediate();
    for (const signal of SIGNALS) process.off(signal, hold);
    if (received && process.listenerCount(received) === 0) process.kill(process.pid, received);
  }
}
