import { execSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { median } from "./table.js";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** The build peers need a newer Node than toolc does, so whole commands are all timed on Node 24. */
const NODE = process.version.startsWith("v24.")
  ? process.execPath
  : execSync("npm exec --yes --loglevel=error --package=node@24 -- node -p process.execPath", {
      encoding: "utf8",
    }).trim();
const REPORTER = fileURLToPath(new URL("report-usage.cjs", import.meta.url));

export interface Usage {
  seconds: number;
  cpuSeconds: number;
  peakMegabytes: number;
}

/** Runs a script in a new process. Any exit code but those `allowed` is a failure of the benchmark. */
export function measureProcess(cwd: string, args: string[], allowed = [0]): Usage {
  const start = performance.now();
  const { status, output, error } = spawnSync(NODE, ["--require", REPORTER, ...args], {
    cwd,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    maxBuffer: 1 << 28,
  });
  const seconds = (performance.now() - start) / 1000;
  if (error) throw error;
  if (!allowed.includes(status ?? -1))
    throw new Error(`${args.join(" ")} failed:\n${output[1]}${output[2]}`.slice(0, 4000));
  const usage: NodeJS.ResourceUsage = JSON.parse(output[3] ?? "");
  return {
    seconds,
    cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    peakMegabytes: usage.maxRSS / 1024,
  };
}

export function medianUsage(runs: Usage[]): Usage {
  return {
    seconds: median(runs.map((run) => run.seconds)),
    cpuSeconds: median(runs.map((run) => run.cpuSeconds)),
    peakMegabytes: median(runs.map((run) => run.peakMegabytes)),
  };
}
