import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

/** The ids of all that a process has started, and that those have. None on Windows. */
export function descendantsOf(root: number): number[] {
  const processes = process.platform === "linux" ? fromProc() : fromPs();
  const family = new Set([root]);
  for (const member of family) for (const [pid, parent] of processes) if (parent === member) family.add(pid);
  return [...family].slice(1);
}

export function signalAll(pids: Iterable<number>, signal: NodeJS.Signals | number | undefined): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended already.
    }
  }
}

type Row = [pid: number, parent: number];

/** Small containers have no `ps`. */
function fromProc(): Row[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name): Row[] => {
      try {
        const stat = readFileSync(`/proc/${name}/stat`, "latin1");
        return [[Number(name), Number(stat.slice(stat.lastIndexOf(")")).split(" ")[2])]];
      } catch {
        return [];
      }
    });
}

function fromPs(): Row[] {
  const { stdout } = spawnSync("/bin/ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" });
  return [...(stdout ?? "").matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => [
    Number(pid),
    Number(parent),
  ]);
}
