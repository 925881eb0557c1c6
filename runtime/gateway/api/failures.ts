import { clip } from "../../arguments/clip.js";
import type { ArgumentFailure } from "../../arguments/failure.js";
import type { Feedback } from "../../arguments/feedback.js";
import type { DeclaredError, Idempotency } from "../../core/contract.js";
import type { Issue } from "../../core/issue.js";
import type { Json } from "../../core/json.js";
import type { CallError } from "../../core/outcome.js";
import { type Effect, ERRORS } from "./error-codes.js";
import type { CallEvent } from "./events.js";

export interface Failure {
  error: CallError;
  effect: Effect;
  /** What the model gets beside the code and `retryable`. */
  feedback?: Omit<Feedback, "code" | "retryable">;
  /** What went wrong, in words that hold no value. */
  faults?: readonly string[];
  /** Tells repeats of this error from others with the same code and faults. Never logged. */
  subject?: string;
  /** It is not recorded, so a redelivery is judged afresh. */
  provisional?: true;
  /** Its cause may pass, so a redelivery is judged afresh until the task handles a later response. */
  passing?: true;
  /** It is one of the contract's own errors. */
  declared?: true;
  /** It does not show that nothing was changed, so the same call is in doubt. */
  mayHaveActed?: true | undefined;
  timeoutStage?: CallEvent["timeoutStage"];
}

function failure(code: keyof typeof ERRORS, message: string, more: Partial<Failure> = {}): Failure {
  const { effect, ...error } = ERRORS[code];
  return { error: { code, ...error, message }, effect, ...more };
}

/** A failure whose message is also what the model needs to hear, followed by what it should do. */
function advised(
  code: keyof typeof ERRORS,
  message: string,
  advice: string,
  more: Partial<Failure> = {},
): Failure {
  return failure(code, message, { ...more, feedback: { message: `${message} ${advice}`, ...more.feedback } });
}

const PROVISIONAL = { provisional: true } as const;
const PASSING = { passing: true } as const;
const MAX_TEXT_BYTES = 500;
const TELL_THE_USER = "Do not call it again now; tell the user.";
const anyOf = (tools: readonly string[]): string => tools.join(" or ");

export const NOT_AUTHORIZED = failure("NOT_AUTHORIZED", "This action is not allowed.");
export const EXECUTION_FAILED = failure("EXECUTION_FAILED", "The tool failed. Nothing was changed.");
export const APPROVAL_EXPIRED = advised(
  "APPROVAL_EXPIRED",
  "The approval for this action lapsed, so it was not done.",
  "Ask the user whether it is still wanted.",
);
export const APPROVAL_UNAVAILABLE = advised(
  "APPROVAL_UNAVAILABLE",
  "This action needs a person's approval, which this client cannot ask for, so it was not done.",
  TELL_THE_USER,
);
export const TOOLS_NOT_ALLOWED = advised(
  "TOOLS_NOT_ALLOWED",
  "No tool may be used in this task.",
  "Answer in words.",
);
export const TOOL_RETIRED = advised(
  "TOOL_RETIRED",
  "This version of the tool has been withdrawn, so nothing was run.",
  "Do not call it again now; ask the user to send the request again.",
);
export const VERSION_NOT_DEPLOYED = advised(
  "TEMPORARY_UNAVAILABLE",
  "This version of the tool is not available at the moment, so nothing was run.",
  TELL_THE_USER,
  PROVISIONAL,
);
/** The call's version is here, but its approval was asked for in the shape of a later one. */
export const APPROVAL_AHEAD: Failure = { ...VERSION_NOT_DEPLOYED };
export const EARLIER_NOT_DEPLOYED = advised(
  "TEMPORARY_UNAVAILABLE",
  "An action that comes before this one is not available at the moment, so nothing was run.",
  TELL_THE_USER,
  PROVISIONAL,
);
export const UPGRADE_FAILED = advised(
  "UPGRADE_FAILED",
  "The tool has changed and cannot take these arguments, so nothing was run.",
  TELL_THE_USER,
);
export const TOOL_DISABLED = advised(
  "TOOL_DISABLED",
  "This tool is switched off, so nothing was run.",
  TELL_THE_USER,
  PASSING,
);
export const LEDGER_UNAVAILABLE = advised(
  "LEDGER_UNAVAILABLE",
  "The record of actions cannot be reached, so nothing was started now.",
  TELL_THE_USER,
  PROVISIONAL,
);
/** The failed commit may have marked the success as reported, so this answer reports it. */
export const LEDGER_UNAVAILABLE_AFTER_SUCCESS = advised(
  "LEDGER_UNAVAILABLE",
  "The record of actions cannot be reached, so nothing was started now. An earlier call to this tool has succeeded.",
  "If this call was another try at it, the work is done. Do not call it again now; tell the user.",
  PROVISIONAL,
);
export const CHECK_FAILED = advised(
  "CHECK_FAILED",
  "The checks for this call could not be completed, so nothing was run.",
  TELL_THE_USER,
  PASSING,
);
export const TASK_STOPPED = advised(
  "TASK_STOPPED",
  "This task has ended, so nothing was run.",
  "Call no more tools. Tell the user what was done and what was not.",
);
export const ABORTED = advised("ABORTED", "The task was cancelled.", "This call changed nothing.", PASSING);
export const TASK_EXPIRED = advised(
  "TASK_EXPIRED",
  "The records of this task have been erased, so nothing was started now. This call may have been carried out before.",
  TELL_THE_USER,
  PROVISIONAL,
);
export const HELD = advised(
  "HELD",
  "Not run: an earlier call is waiting for a person's approval.",
  "Send this call again once that is decided.",
  PROVISIONAL,
);
export const NOT_RUN = advised(
  "NOT_RUN",
  "Not run: an earlier write in this turn was held back, or its outcome is unknown.",
  "Deal with that one first, then send this call again if it still makes sense.",
);
export const LEFT_BEHIND = advised(
  "NOT_RUN",
  "Not run: the conversation went on while this call waited for an approval.",
  "Ask the user whether it is still wanted.",
);
export const NOT_CARRIED_OUT = advised(
  "NOT_CARRIED_OUT",
  "This call was interrupted, and it is now certain that it changed nothing.",
  "Send it again if it is still wanted.",
  PASSING,
);
export const RESPONSE_INCOMPLETE = advised(
  "RESPONSE_INCOMPLETE",
  "The response did not end normally, so none of its calls was run.",
  "Send the calls again.",
  PROVISIONAL,
);
export const MALFORMED_CALL = advised(
  "MALFORMED_CALL",
  "This call arrived without a tool's name, or mixed up with another, so it was not run.",
  "Send it again as one whole call.",
);
export const TIMEOUT = advised(
  "TIMEOUT",
  "The tool did not answer in time. Nothing was changed.",
  "Ask for less, or tell the user that it is unavailable.",
);

/** `subject` stands for the call, so that denials of different calls are not one mistake. */
export function denied(reason: string, subject: string): Failure {
  const feedback = { message: NOT_AUTHORIZED.error.message, repair: clip(reason, MAX_TEXT_BYTES) };
  return { ...NOT_AUTHORIZED, effect: "repair", feedback, subject };
}

export function approvalDenied(note: string | undefined): Failure {
  const advice = note ? `Their reason is in \`details\`. ${TELL_THE_USER}` : TELL_THE_USER;
  const base = advised("APPROVAL_DENIED", "A person declined this action, so it was not done.", advice);
  return withQuote(base, note || undefined);
}

/** Adds what `describeError` made of an exception. */
export function withDetails(base: Failure, details: string | undefined): Failure {
  return details === undefined
    ? base
    : { ...base, feedback: { ...base.feedback, details: clip(details, MAX_TEXT_BYTES) } };
}

export function unknownTool(
  name: string,
  suggestion: string | undefined,
  choices: readonly string[],
): Failure {
  const advice =
    choices.length > 0 ? "Use one of the tools that you were given, or answer in words." : "Answer in words.";
  return advised("UNKNOWN_TOOL", "There is no tool of that name in this task.", advice, {
    feedback: { suggestion, choices: suggestion ? undefined : choices },
    subject: name,
  });
}

export function tooManyCalls(limit: number): Failure {
  const advice = "Send this call again in your next turn.";
  return advised("TOO_MANY_CALLS", `Not run: one turn may have at most ${limit} calls.`, advice);
}

export function badArguments({
  code,
  class: layer,
  message,
  issues,
  omitted,
  faults,
}: ArgumentFailure): Failure {
  const error: CallError = { code, kind: "INVALID_ARGUMENT", class: layer, retryable: true, message };
  if (issues.length > 0) error.issues = issues;
  return { error, effect: "repair", feedback: { message, issues, omitted }, faults };
}

export function unknownReference(
  found: readonly { issue: Issue; fault: string }[],
  tools: readonly string[],
): Failure {
  const issues = found.slice(0, 64).map(({ issue }) => issue);
  const base = advised(
    "UNKNOWN_REFERENCE",
    "Nothing was run: a value must come from a tool's result in this conversation, and did not.",
    `Call ${anyOf(tools)}, and copy the value exactly from the result. Never make one up.`,
    {
      feedback: { issues, omitted: found.length - issues.length },
      faults: [...new Set(found.map(({ fault }) => fault))].sort(),
    },
  );
  return { ...base, error: { ...base.error, issues } };
}

export function prerequisiteMissing(tools: readonly string[]): Failure {
  return advised(
    "PREREQUISITE_MISSING",
    `Not run: ${anyOf(tools)} must succeed first.`,
    `Call ${anyOf(tools)}, then send this call again.`,
    { faults: tools },
  );
}

export function prerequisiteFailed(tools: readonly string[]): Failure {
  return advised(
    "PREREQUISITE_FAILED",
    `Not run: it depends on ${anyOf(tools)}, which did not succeed in this turn.`,
    "Deal with that first, then send this call again if it still makes sense.",
    { faults: tools },
  );
}

/** The first failure, with the advice of the second as well, so that one turn can put both right. */
export function together(first: Failure | undefined, second: Failure | undefined): Failure | undefined {
  if (!first || !second) return first ?? second;
  return { ...first, feedback: { ...first.feedback, repair: second.feedback?.message } };
}

/** Detail about a terminal error would only give the model something to argue with. */
export function declared(
  error: DeclaredError,
  layer: "semantic" | "execution",
  details: Json | undefined,
  retryAfterMs: number | undefined,
): Failure {
  const { code, kind, message, repair } = error;
  const stops = error.stop === true || kind === "NOT_AUTHORIZED";
  const retryable = repair !== undefined && !stops;
  return {
    error: {
      code,
      kind,
      class: layer,
      retryable,
      message,
      ...(retryAfterMs !== undefined && { retryAfterMs }),
    },
    effect: stops ? "stop" : retryable ? "answer" : "terminal",
    feedback: retryable ? { message, repair, details, retryAfterMs } : undefined,
    declared: true,
  };
}

/** The model gets what the backend said, unless the error ends the task. */
export function fromBackend(base: Failure, said: Json | undefined, mayHaveActed: true | undefined): Failure {
  if (base.effect === "stop") return base;
  const feedback = {
    message: base.error.message,
    ...base.feedback,
    quote: typeof said === "string" ? said : undefined,
  };
  return { ...base, feedback, mayHaveActed };
}

/** Adds what a backend or a person said. */
export function withQuote(base: Failure, quote: string | undefined): Failure {
  return quote === undefined ? base : { ...base, feedback: { ...base.feedback, quote } };
}

export const REFUSED_AGAIN = "refused unrun";

/** The same call as one that ended in this terminal error. */
export function refusedAgain(error: CallError, request: string, isDeclared: boolean): Failure {
  return { error, effect: isDeclared ? "answer" : "repair", faults: [REFUSED_AGAIN], subject: request };
}

export function badOutput(fault: { code: string; faults: string[] }, limit: number): Failure {
  const { faults } = fault;
  if (fault.code !== "RESULT_TOO_LARGE") {
    return failure("INVALID_OUTPUT", "The tool returned a result that breaks its contract.", { faults });
  }
  const advice = "Ask for less: add a filter, narrow the range or take a smaller page.";
  return advised("RESULT_TOO_LARGE", `The result is larger than the ${limit} bytes allowed.`, advice, {
    faults,
  });
}

/** `own`: it is about this very call, and not an earlier one that blocks it. */
export function outcomeUnknown(
  own: boolean,
  idempotency: Idempotency | undefined,
  statusTool: string | undefined,
): Failure {
  const message = own
    ? "It is not known whether this action took effect."
    : "Not run: an earlier call to this tool may have taken effect, and that is not known yet.";
  if (idempotency?.class === "repeatable_write") {
    const advice = `It may have done part of its work. ${statusTool ? `Call ${statusTool} to` : "Look to"} see what it did before you repeat it.`;
    return advised("OUTCOME_UNKNOWN", message, advice, { feedback: { statusTool } });
  }
  const warning =
    idempotency?.class === "idempotent_write" || idempotency?.resend
      ? "Only that very same call is safe to repeat: do not send it with other arguments."
      : "Do not send it again, reworded or through another tool: it could happen twice.";
  const next = statusTool
    ? `Call ${statusTool} to find out, and tell the user.`
    : "Tell the user that it must be checked.";
  return advised("OUTCOME_UNKNOWN", message, `${warning} ${next}`, { feedback: { statusTool } });
}

function showing(earlierResult: Json | undefined): Failure["feedback"] {
  return { details: earlierResult === undefined ? undefined : { earlierResult } };
}

export function conflict(earlierResult: Json | undefined, subject: string): Failure {
  return advised(
    "CONFLICT",
    "Not run: this action has already been done, with other arguments.",
    "It cannot be done again. Tell the user what was done.",
    { feedback: showing(earlierResult), subject },
  );
}

/** `earlier` says what was done, and when. `runsAgain`: when the same call would run, at the latest, in milliseconds. */
export function alreadyDone(
  earlier: string,
  earlierResult: Json | undefined,
  runsAgain: "now" | "never" | number,
): Failure {
  const ways = { now: "Send it again only if the user wants both.", never: "It cannot be done again." };
  const way =
    typeof runsAgain === "number"
      ? `If the user wants both, wait ${Math.ceil(runsAgain / 1000)} seconds before you send it again.`
      : ways[runsAgain];
  const unless = typeof runsAgain === "number" ? ", unless a later call has undone it" : "";
  const advice = `If this call was another try at it, the work is done${unless}: tell the user. ${way}`;
  return advised("ALREADY_DONE", `Not run. ${earlier}`, advice, { feedback: showing(earlierResult) });
}

/** Another call has used the approval that this one shared, and other writes may have run since. */
export function mayBeUndone(earlier: string, earlierResult: Json | undefined): Failure {
  const advice = "A later call may have undone it. Send it again only if it must be done once more.";
  return advised("ALREADY_DONE", `Not run. ${earlier}`, advice, { feedback: showing(earlierResult) });
}

/** The same call as one that reported an error, where nobody can be asked. It runs again within `windowMs`. */
export function repeatOfError(earlier: string, windowMs: number): Failure {
  const advice = `Look to see whether it did. If not, send a call that differs from it, or wait ${Math.ceil(windowMs / 1000)} seconds before you send it again.`;
  const base = advised("CONFIRM_REPEAT", `Not run. ${earlier}`, advice);
  return { ...base, error: { ...base.error, retryable: false } };
}

/** `earlier` says what was done, and when. */
export function confirmRepeat(
  earlier: string,
  earlierResult: Json | undefined,
  mayConfirm: boolean,
  subject: string,
): Failure {
  const advice = mayConfirm
    ? "If this call was another try at that, do not send it again. If it is meant to happen as well, send the very same call as your next write, and it will run."
    : "This action has been confirmed once in this task, and cannot be again. If it is still wanted, the user must ask for it in a new message.";
  const base = advised("CONFIRM_REPEAT", `Not run. ${earlier}`, advice, {
    feedback: showing(earlierResult),
    subject,
  });
  return { ...base, error: { ...base.error, retryable: mayConfirm } };
}
