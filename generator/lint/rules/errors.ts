import type { DeclaredError } from "../../../runtime/core/contract.js";
import { NEGATION, STOP_WORDS } from "../../words/vocabulary.js";
import { leadUpTo, phrases, quote, stemOf, wordSet, wordsOf } from "../../words/words.js";
import type { Prose, Tool } from "../model.js";
import { eachTool, type Fault, onWords, type Rule } from "../rule.js";
import { proseOf } from "../tool.js";

/** Words that could stand in any error of any tool. */
const EMPTY = new Set(
  [
    ...wordSet(`error fail failure invalid valid bad wrong incorrect correct something went unexpected unknown internal
    occur problem request operation call input argument parameter value data field please try again retry fix check
    could couldn didn t unable cannot complete work later resubmit server`),
  ].map(stemOf),
);

function textOf(tool: Tool, error: DeclaredError, key: "message" | "repair"): Prose {
  return proseOf(error[key] ?? "", tool.english, () => tool.places.key("errors", error.code, key));
}

function saysNothing({ english }: Prose): boolean {
  const isEmpty = (word: string): boolean =>
    STOP_WORDS.has(word) || EMPTY.has(stemOf(word)) || /^[45]\d\d$/.test(word);
  return english !== "" && wordsOf(english).every(isEmpty);
}

function unhelpful(tool: Tool, error: DeclaredError): Fault | undefined {
  const { code, kind, repair, stop } = error;
  const [message, advice] = [textOf(tool, error, "message"), textOf(tool, error, "repair")];
  if (saysNothing(message) || message.text === code)
    return {
      ...onWords(message, message.text),
      message: `The message of ${code}, ${quote(message.text)}, does not say what is wrong.`,
      remedy: "Name the value or the state that is at fault.",
    };
  const isLacking = repair
    ? kind !== "TEMPORARY_UNAVAILABLE" && saysNothing(advice)
    : kind === "INVALID_ARGUMENT" && !stop;
  if (!isLacking) return undefined;
  return {
    ...(repair ? onWords(advice, advice.text) : { at: tool.places.key("errors", code), onKey: true }),
    message: `${code} has no \`repair\` that says what to change.`,
    remedy: "Say which field to change, and what value would pass or which tool gives it.",
  };
}

export const unhelpfulError: Rule = {
  name: "unhelpful-error",
  preset: "strict",
  reason: "An error is a prompt. One that names nothing to change gets the same call again.",
  wrong: "errors:\n  BAD_AMOUNT: { kind: INVALID_ARGUMENT, message: Invalid request., repair: Try again. }",
  right: `
    errors:
      BAD_AMOUNT:
        kind: INVALID_ARGUMENT
        message: The amount is more than is left on this payment.
        repair: Refund at most what is left.`,
  check: eachTool((tool) => tool.contract.policy.errors.flatMap((error) => unhelpful(tool, error) ?? [])),
};

const INVITATION = phrases(`(?:try|call|submit|send)(?: \\w+){0,3} (?:again|later), re-?(?:try|submit|send),
  (?:try|use|choose) (?:another|a different), another (?:try|go|attempt), (?:may|might|should) (?:work|succeed)`);
const FINAL = phrases(
  `permanently, for good, no longer, (?:can|will) never, (?:cannot|can't) be (?:\\w+ed|undone), is final, banned, not (?:allowed|permitted|authori[sz]ed), declined`,
);
const SAME_AGAIN =
  /^(?:please |just |simply |wait and )?(?:try (?:it |the call )?again|retry|call (?:it |this tool )?again|keep trying)(?! with| using| after)/i;

function invitation(tool: Tool, error: DeclaredError): Fault | undefined {
  const { code, kind, repair, stop } = error;
  const prose = textOf(tool, error, repair ? "repair" : "message");
  const match = (repair ? SAME_AGAIN : INVITATION).exec(prose.english);
  if (!match || (kind === "TEMPORARY_UNAVAILABLE" && !stop) || (repair && !FINAL.test(error.message)))
    return undefined;
  const lead = leadUpTo(prose.english, match.index).split(/[;,]/).at(-1) ?? "";
  if (NEGATION.test(lead + prose.english.slice(match.index).split(/[;,.]/)[0])) return undefined;
  return {
    ...onWords(prose, match[0]),
    message: `${code} is ${repair ? "described as final" : "terminal"}, but its ${repair ? "repair" : "message"} invites another try: ${quote(match[0])}.`,
    remedy: repair
      ? "Remove `repair`, so that the error is terminal."
      : "Say only that it cannot be done or, if another try can work, add a `repair`.",
  };
}

export const terminalInvitesRetry: Rule = {
  name: "terminal-invites-retry",
  reason:
    "An error with no `repair` is final, and the same call is refused. Its words should not ask for another try.",
  wrong: "errors:\n  DISPUTED: { kind: CONFLICT, message: The payment is under dispute. Please try again. }",
  right:
    "errors:\n  DISPUTED: { kind: CONFLICT, message: The payment is under dispute and cannot be refunded. }",
  check: eachTool((tool) => tool.contract.policy.errors.flatMap((error) => invitation(tool, error) ?? [])),
};
