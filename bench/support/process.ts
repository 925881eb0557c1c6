import { execSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { median } from "./table.js";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** The build peers need a newer Node than toolc does. Set BENCH_NODE=20 to time toolc alone on the oldest. */
export const NODE_MAJOR = process.env.BENCH_NODE ?? "24";
export const NODE = process.version.startsWith(`v${NODE_MAJOR}.`)
  ? process.execPath
  : execSync(
      `npm exec --yes --loglevel=error --package=node@${Number(NODE_MAJOR)} -- node -p process.execPath`,
      {
        encoding: "utf8",
      },
    ).trim();
const REPORTER = fileURLToPath(new URL("report-usage.cjs", import.meta.url));

export interface Usage {
  seconds: number;
  cpuSeconds: number;
  peakMegabytes: number;
}

/** Runs a script in a new process. Any exit code but those `allowed` is a failure of the benchmark. */
export function measureProcess(
  cwd: string,
  args: string[],
  allowed = [0],
  timeout?: number,
): Usage & { stdout: string; stderr: string } {
  const start = performance.now();
  const { status, output, error } = spawnSync(NODE, ["--require", REPORTER, ...args], {
    cwd,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    timeout,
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
    stdout: output[1] ?? "",
    stderr: output[2] ?? "",
  };
}

export function medianUsage(runs: Usage[]): Usage {
  return {
    seconds: median(runs.map((run) => run.seconds)),
    cpuSeconds: median(runs.map((run) => run.cpuSeconds)),
    peakMegabytes: median(runs.map((run) => run.peakMegabytes)),
  };
}

export function usageColumns({ seconds, cpuSeconds, peakMegabytes }: Usage): Record<string, string | number> {
  return {
    Seconds: seconds.toFixed(2),
    "CPU seconds": cpuSeconds.toFixed(2),
    "Peak MB": Math.round(peakMegabytes),
  };
}
