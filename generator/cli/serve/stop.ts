import { EXIT, type ExitCode } from "../command.js";
import { describeThrown, log } from "./log.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Settles once the server should stop. Later signals change nothing: a client follows the end of stdin with
 * SIGTERM, and npx passes on a Ctrl-C that has arrived already. Neither means to cut a write short.
 */
export function stopRequested(ended: Promise<void> | undefined): Promise<ExitCode> {
  // A client that has gone takes the log's pipe with it.
  process.stderr.on("error", () => {});
  return new Promise((stop) => {
    void ended?.then(() => stop(EXIT.clean));
    for (const signal of SIGNALS) process.on(signal, () => stop(EXIT.clean));
    process.on("uncaughtException", (error) => {
      log(`Nothing caught ${describeThrown(error)}.`);
      stop(EXIT.failure);
    });
  });
}
