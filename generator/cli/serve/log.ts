import { isBackendError } from "../../../runtime/core/backend-error.js";
import { isError } from "../../../runtime/core/built-ins.js";
import type { ErrorOrigin } from "../../../runtime/gateway/api/index.js";
import { visible } from "../../diagnostics/visible.js";

/** Stages whose exceptions are toolc's own, worded for the operator. */
const OWN_STAGES: readonly ErrorOrigin["stage"][] = ["ledger", "load"];

export function log(line: string): void {
  process.stderr.write(`toolc: ${visible(line)}\n`);
}

/** An exception's text may hold a secret, so this gives only its class and where it was thrown. */
export function describeThrown(error: unknown): string {
  if (!isError(error)) return `a thrown ${typeof error}`;
  const { stack = "", message } = error;
  const textEnd = stack.indexOf(message);
  const frames = textEnd < 0 ? [] : (stack.slice(textEnd + message.length).match(/(?<=^ +)at .+/gm) ?? []);
  const frame = frames.find((one) => !/\bnode:|<anonymous>\)$/.test(one));
  return [error.constructor.name, frame].filter(Boolean).join(" ");
}

export function describeFault(error: unknown, { stage }: ErrorOrigin): string {
  const isSafe = isBackendError(error) || (isError(error) && OWN_STAGES.includes(stage));
  return isSafe ? error.message : `${describeThrown(error)}. An \`onError\` in serve.ts gets its text.`;
}

/** `ledger` is the one that was named, if any. It is never printed, since a URL may hold a password. */
export function logFault(
  fault: string,
  { stage, tool, unknownWrite }: ErrorOrigin,
  ledger: string | undefined,
): void {
  log(`${tool ? `${tool}, at` : "At"} the stage "${stage}": ${fault}`);
  if (!unknownWrite) return;
  const where = `in ${process.cwd()}${ledger ? ", with this server's --ledger" : ""}`;
  log(
    `The outcome is unknown. Look it up, then run ${where}: toolc ledger settle ${unknownWrite} succeeded (or failed)`,
  );
}
