import { writeOutput } from "../../arguments/output.js";
import type { ExecutorContext } from "../../core/executor.js";
import type { Json } from "../../core/json.js";
import { DEFAULT_LIMITS } from "../../gateway/api/settings.js";
import { outputLimit } from "../../gateway/executor/output.js";
import { Attachments } from "../../results/attachments.js";
import { ExecutorFailure } from "../context.js";
import { secretIn } from "../scenario/leaks.js";
import { timeOf } from "../scenario/state.js";
import type { Sandboxed } from "./sandboxed.js";
import { type Subject, show } from "./subject.js";

/** What an executor did wrong. Two inputs show the same fault if its `kind` is the same. */
export interface Fault {
  kind: "exception" | "output" | "undeclared" | "secret" | "change" | "slow";
  /** Follows "the executor". */
  text: string;
  cause?: unknown;
}

/** How a call ended, by its contract. It has one of `output`, `code` and `fault`. */
export interface Answer {
  output?: Json;
  /** A declared error's. */
  code?: string;
  /** Only those that the model would see. */
  details?: Json;
  fault?: Fault;
}

export function inWords({ output, code, fault }: Answer): string {
  return fault?.text ?? (code ? `failed with ${code}` : `returned ${show(output)}`);
}

/** Less its times: two true answers may differ in those. */
export function timeless(value: Json | undefined): Json {
  return JSON.parse(JSON.stringify(value ?? null), (_key, part) =>
    timeOf(part) === undefined ? part : "a time",
  );
}

export function judgeOutput(subject: Subject, returned: unknown): Answer {
  const written = writeOutput(subject.newest.output, returned, outputLimit(subject, DEFAULT_LIMITS));
  if ("output" in written) return { output: written.output };
  const { code, faults } = written.failure;
  // The contract itself says what becomes of a result that is too large.
  if (code === "RESULT_TOO_LARGE") return { output: code };
  return {
    fault: { kind: "output", text: `returned an output that breaks the contract (${faults.join("; ")})` },
  };
}

function judgeError({ policy }: Subject, error: unknown): Answer {
  if (!(error instanceof ExecutorFailure))
    return {
      fault: {
        kind: "exception",
        text: `threw ${error instanceof Error ? error : show(error)}`,
        cause: error,
      },
    };
  const { code, details } = error;
  const declared = policy.errors.find((one) => one.code === code);
  if (declared) return { code, details: declared.repair === undefined ? undefined : details };
  return { fault: { kind: "undeclared", text: `failed with ${code}, which the contract does not declare` } };
}

/** Calls `check` and `run` as the gateway would, but with no ledger, approval or prerequisite in the way. */
export async function answerOf(
  { subject, sandbox, executor, known }: Sandboxed,
  input: Json,
  given: ExecutorContext,
  skipsCheck = false,
): Promise<Answer> {
  const attachments = new Attachments(subject.policy.attachments ?? [], DEFAULT_LIMITS.attachmentBytes);
  const ctx: ExecutorContext = { ...given, attach: (attachment) => attachments.add(attachment) };
  let answer: Answer;
  try {
    if (executor.check && !skipsCheck) await executor.check(structuredClone(input), ctx);
    answer = judgeOutput(subject, await executor.run(structuredClone(input), ctx));
  } catch (error) {
    answer = judgeError(subject, error);
  }
  if (answer.output !== undefined && attachments.fault?.code === "INVALID_OUTPUT")
    return { fault: { kind: "output", text: `attached a file, but ${attachments.fault.reason}` } };
  const secret = secretIn(answer, {
    exchanges: [...known, { tool: subject, side: "input", value: input }],
    declared: sandbox.secrets ?? [],
  });
  return secret
    ? { fault: { kind: "secret", text: `gave the model a secret. ${secret} is in its answer` } }
    : answer;
}
