import type { DeclaredError, Dependency, Idempotency, ToolPolicy } from "../../runtime/core/contract.js";
import { isRetried } from "../../runtime/core/contract.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import {
  DEFAULT_ATTEMPTS,
  DEFAULT_TIMEOUT,
  DURATION,
  type WrittenContract,
} from "../load/contract-format.js";
import { readBinding } from "./read-binding.js";
import { readIdempotency } from "./read-idempotency.js";
import { present, type Reading } from "./reading.js";

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const MAX_TIMEOUT_HOURS = 24;

/** Fills in the defaults. A setting that would have no effect is an error, since its author relies on it. */
export function readPolicy(
  written: WrittenContract,
  input: SchemaDocument | undefined,
  reading: Reading,
): ToolPolicy | undefined {
  const idempotency = readIdempotency(written, input, reading);
  const dependsOn = readDependencies(written, reading);
  const timeoutMs = readTimeout(written.timeout ?? DEFAULT_TIMEOUT, reading);
  const errors = readErrors(written, reading);
  const backend = readBinding(written, input, reading);
  if (!idempotency) return undefined;
  const attempts = readAttempts(written, idempotency, reading);
  const attachments = present(written.attachments).map(([, type]) => type.toLowerCase());
  const parallel = written.parallel ?? idempotency.class === "read_only";
  return {
    idempotency,
    dependsOn,
    parallel,
    approval: written.approval ?? "none",
    timeoutMs,
    attempts,
    errors,
    ...(attachments.length > 0 && { attachments }),
    ...(written.result && { result: written.result }),
    ...(backend && { backend }),
  };
}

function readAttempts({ retry }: WrittenContract, idempotency: Idempotency, reading: Reading): number {
  if (isRetried(idempotency)) return retry?.attempts ?? DEFAULT_ATTEMPTS;
  if (retry && idempotency.class === "repeatable_write") {
    const message = "A repeatable write is never retried: the model decides whether to call it again.";
    const remedy = "Remove `retry`, or make the tool an idempotent_write.";
    reading.error("unsafe-retry", ["retry"], message, remedy);
  } else if (retry && retry.attempts > 1) {
    const message = "This non-idempotent write is never retried, since a second attempt could act twice.";
    const remedy =
      "Remove `retry`, or add `resend: true` under `idempotency` if the backend honours `ctx.idempotencyKey`.";
    reading.error("unsafe-retry", ["retry", "attempts"], message, remedy);
  }
  return 1;
}

function readDependencies({ dependsOn }: WrittenContract, reading: Reading): Dependency[] {
  return present(dependsOn).map(([index, item]) => {
    const mention = (tool: string, ...rest: (string | number)[]): string =>
      reading.mention("dependsOn", tool, ["dependsOn", index, ...rest]);
    if (typeof item === "string") return { tools: [mention(item)], required: false };
    const { tool, required = false } = item;
    const tools =
      typeof tool === "string"
        ? [mention(tool, "tool")]
        : present(tool).map(([at, name]) => mention(name, "tool", at));
    return { tools, required };
  });
}

function readTimeout(text: string, reading: Reading): number {
  const [, amount, unit] = DURATION.exec(text) as RegExpExecArray;
  const milliseconds = Math.round(Number(amount) * (MILLISECONDS[unit as string] as number));
  if (milliseconds < 1 || milliseconds > MAX_TIMEOUT_HOURS * (MILLISECONDS.h as number)) {
    const message = `\`timeout\` must be from 1ms to ${MAX_TIMEOUT_HOURS}h, but is ${text}.`;
    reading.error("invalid-value", ["timeout"], message, "Give the longest time that one attempt may take.");
  }
  return milliseconds;
}

function readErrors({ errors = {} }: WrittenContract, reading: Reading): DeclaredError[] {
  return Object.entries(errors).map(([code, { kind, message, repair, stop, status }]) => {
    if (repair && (stop || kind === "NOT_AUTHORIZED")) {
      const cause = kind === "NOT_AUTHORIZED" ? "NOT_AUTHORIZED" : "`stop: true`";
      const why = `\`repair\` invites the model to try again, but ${cause} ends the task.`;
      reading.error("invalid-error", ["errors", code, "repair"], why, "Remove `repair`.");
    }
    if (code === "OUTCOME_UNKNOWN") {
      const why = "A declared error promises that nothing was changed, so it cannot be OUTCOME_UNKNOWN.";
      reading.error(
        "invalid-error",
        ["errors", code],
        why,
        "Remove it. A write that throws anything else has an unknown outcome.",
      );
    }
    return {
      code,
      kind,
      message,
      ...(repair && { repair }),
      ...(stop && { stop }),
      ...(status && { status }),
    };
  });
}
