import { statSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import type { GatewayOptions } from "../../../runtime/gateway/api/index.js";
import { type Audience, readSnapshot, type Snapshot } from "../../compile/snapshot.js";
import { count } from "../../diagnostics/print.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { EXIT, type ExitCode } from "../command.js";
import { readAge } from "../ledger/times.js";
import { report } from "../report.js";
import { parseContext } from "./context.js";
import { LOCAL } from "./grant.js";
import { log } from "./log.js";
import { openService } from "./service.js";
import { stopRequested } from "./stop.js";

const MAX_PORT = 65_535;

export interface ServeOptions {
  http?: string | undefined;
  host?: string | undefined;
  root?: string | undefined;
  ledger?: string | undefined;
  search?: boolean | undefined;
  context?: string[] | undefined;
  principal?: string | undefined;
  approver?: "caller" | "operator" | undefined;
  prune?: string | undefined;
  untilEof?: boolean | undefined;
}

/** Serves until it is told to stop. */
export async function serve(options: ServeOptions): Promise<ExitCode> {
  const { http, host, root, principal = LOCAL } = options;
  if (principal === "") throw new UsageError("--principal needs a name.");
  if (http !== undefined && !(/^\d+$/.test(http) && Number(http) <= MAX_PORT))
    throw new UsageError("--http takes a port, such as --http 8080.");
  if (host !== undefined && http === undefined) throw new UsageError("--host needs --http <port> too.");
  // Node would take it for every address.
  if (host === "") throw new UsageError("--host needs an address.");
  const context = parseContext(options.context ?? []);
  // A process on stdio belongs to the one person who started it.
  const { approver = http === undefined ? "caller" : "operator", prune: age } = options;
  const prune = readPrune(age);
  if (root !== undefined) enter(root);
  // Before any of the user's code can write to it.
  const output = http === undefined ? takeStdout() : process.stdout;
  const audience = http !== undefined && process.env.TOOLC_TASKS_TOKEN ? "tasks" : "mcp";
  const snapshot = readSnapshot(process.cwd(), audience) ?? (await compile(audience));
  if (!snapshot) return EXIT.errors;

  const service = await openService(snapshot, { ...options, context, approver, prune });
  const owner = { principal: { id: principal }, tags: "all" } as const;
  const listener = await (http === undefined
    ? import("./stdio.js").then(({ listenOnStdio }) => listenOnStdio(service, owner, output))
    : import("./http.js").then(({ listenOnHttp }) =>
        listenOnHttp(service, owner, snapshot.config.serve, { port: Number(http), host }),
      )
  ).catch(async (error) => {
    await service.close();
    throw error;
  });
  const stopped = stopRequested(listener.ended ?? (options.untilEof ? endOfInput() : undefined));
  log(`Serving ${count(snapshot.tools.length, "tool")} ${listener.place}`);

  const exitCode = await stopped;
  if (!options.untilEof) log("Stopping, once the running calls have finished.");
  await listener.close(() => service.close());
  return exitCode;
}

function endOfInput(): Promise<void> {
  return new Promise((ended) => process.stdin.once("end", ended).resume());
}

function readPrune(age: string | undefined): GatewayOptions["prune"] {
  if (age === undefined || age === "never") return age === undefined;
  const olderThanMs = readAge(age);
  if (olderThanMs) return { olderThanMs };
  throw new UsageError("--prune takes an age above 0 with its unit (s, m, h or d), such as 90d; or never.");
}

function enter(root: string): void {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`--root must be the project's folder, but there is no folder ${root}.`);
  process.chdir(root);
}

async function compile(audience: Audience): Promise<Snapshot | undefined> {
  const { takeSnapshot } = await import("../../compile/take-snapshot.js");
  const { snapshot, diagnostics } = await takeSnapshot(process.cwd(), audience);
  report(diagnostics, "text", [], process.stderr);
  return snapshot;
}

/** Returns the real standard output. Whatever else writes to it, as `console.log` does, gets standard error. */
function takeStdout(): NodeJS.WriteStream {
  const { stdout, stderr } = process;
  Object.defineProperty(process, "stdout", { value: stderr });
  syncBuiltinESMExports();
  return stdout;
}
