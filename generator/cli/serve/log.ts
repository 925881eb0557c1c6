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

export function logError(error: unknown, { stage, tool }: ErrorOrigin): void {
  const isSafe = isBackendError(error) || (isError(error) && OWN_STAGES.includes(stage));
  const what = isSafe
    ? error.message
    : `${describeThrown(error)}. Export \`onError\` from serve.ts to see its text.`;
  log(`At the stage "${stage}"${tool ? ` of ${tool}` : ""}: ${what}`);
}
