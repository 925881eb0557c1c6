import { existsSync } from "node:fs";
import type { ReplayBundle } from "../../../runtime/gateway/api/bundle.js";
import {
  bundleFiles,
  readBundle,
  UnreadableBundle,
} from "../../../runtime/gateway/observe/replay/read-bundle.js";
import { replay } from "../../../runtime/gateway/observe/replay/replay.js";
import { liveTools } from "../../compile/live-tools.js";
import { openProject } from "../../compile/project.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { hasErrors } from "../../diagnostics/finding.js";
import { toDiagnostics } from "../../diagnostics/locate.js";
import { sections } from "../../diagnostics/table.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { printJson } from "../../diagnostics/visible.js";
import type { ExitCode } from "../command.js";
import { report } from "../report.js";
import { describeReplay } from "./describe.js";

export async function replayBundles(paths: readonly string[], format: "text" | "json"): Promise<ExitCode> {
  const project = openProject({});
  if (hasErrors(project.findings)) return report(toDiagnostics(project.findings, project.sources), format);
  const places = paths.length > 0 ? paths : [project.config.replays];
  const files = places.flatMap((path) => {
    const found = existsSync(path) ? bundleFiles(path) : [];
    if (found.length > 0) return found;
    throw new UsageError(`There is no bundle at ${path}. The gateway saves them if it is given \`replays\`.`);
  });

  const bundles = new Map<string, ReplayBundle>();
  const unreadable: Diagnostic[] = [];
  for (const file of files) {
    try {
      bundles.set(file, readBundle(file));
    } catch (error) {
      if (!(error instanceof UnreadableBundle)) throw error;
      const { message, remedy } = error;
      unreadable.push({
        code: "unreadable-bundle",
        severity: "error",
        message,
        remedy,
        file,
        line: 1,
        column: 1,
        sourceLine: "",
      });
    }
  }

  const tools = liveTools(
    project,
    new Set([...bundles.values()].flatMap(({ calls }) => calls.map(({ tool }) => tool))),
  );
  const replays = [];
  for (const [file, recorded] of bundles)
    replays.push({ file, recorded, today: await replay(recorded, tools) });
  if (format === "json" && unreadable.length === 0) {
    process.stdout.write(printJson(replays));
    return report([], "text");
  }
  return report(
    unreadable,
    format,
    sections(...replays.map(({ file, recorded, today }) => describeReplay(file, recorded, today))),
  );
}
