import type { DeclaredError } from "../../../runtime/core/contract.js";
import { NEGATION, STOP_WORDS } from "../../words/vocabulary.js";
import { leadUpTo, phrases, quote, stemOf, wordSet, wordsOf } from "../../words/words.js";
import type { Prose, Tool } from "../model.js";
import { eachTool, type Fault, onWords, type Rule } from "../rule.js";
import { proseOf } from "../tool.js";

/** Words that could stand in any error of any tool. */
const EMPTY = new Set(
  [
    ...wordSet(`error fail failure invalid valid bad wrong incorrect correct correctly proper properly right something went go unexpected unknown internal
    occur happen problem issue request operation action call input argument parameter param value data field please sorry oop try again retry
    fix check verify review adjust change make sure ensure provide send use pass do did didn t could couldn unable cannot complete process processing
    work succeed successful unsuccessful better different differently else another other later more once resubmit repeat handle exception general generic
    there was we i up out thing it accordingly appropriate appropriately necessary need mistake good ok okay nope server time while during possible resolve
    next harder differently whatever anyway just simply maybe rather quite bit seem look like doesn isn wasn don far see log detail reject refuse plan correction proceed continue supply suitable tool validation malformed acceptable double attempt`),
  ].map(stemOf),
);

function textOf(tool: Tool, error: DeclaredError, key: "message" | "repair"): Prose {
  return proseOf(error[key] ?? "", tool.english, () => tool.places.key("errors", error.code, key));
}

const isEmpty = (word: string): boolean => STOP_WORDS.has(word) || EMPTY.has(stemOf(word));
const FAILURE = phrases(
  "error, fail\\w*, problem, wrong, invalid, unable, unexpected, bad, not (?:allowed|possible), could not, couldn't, \\w+n't work",
);

/** The words that tie a text to this tool. */
function subjectsOf({ words, purpose, fields }: Tool): Set<string> {
  const all = [
    ...words,
    ...wordsOf(purpose.text),
    ...fields.flatMap((field) => [...field.words, ...wordsOf(field.description.text)]),
  ];
  return new Set(all.filter((word) => !isEmpty(word)).map(stemOf));
}

/** It says that something failed, and at most one word more, which is not of this tool. */
function namesNoCause({ english }: Prose, tool: Tool): boolean {
  const words = wordsOf(english).filter((word) => !isEmpty(word) && !/^[45]\d\d$/.test(word));
  if (english === "" || words.length > 1 || /\b(?:found|such|exists?)\b/i.test(english)) return false;
  const isOwn = (word: string): boolean => tool.words.includes(word) || !subjectsOf(tool).has(stemOf(word));
  return (
    words.length === 0 ||
    (FAILURE.test(english) &&
      words.every(isOwn) &&
      !/\b(?:is|has|was) (?!encounter|an? |not |invalid)/.test(english))
  );
}

/** It names no value, tool or person, and nothing of this tool or this error beyond "a valid" field. */
function namesNoChange({ english }: Prose, tool: Tool, message: string): boolean {
  if (english === "" || /\d|\w_\w|["`]|\b(?:ask|tell|wait|offer)\b/i.test(english)) return false;
  const words = wordsOf(english).filter((word) => !isEmpty(word));
  const subjects = new Set([...subjectsOf(tool), ...wordsOf(message).map(stemOf)]);
  const isBland = /\b(?:valid|correct|proper|right|check|fix)\b/i.test(english);
  if (isBland && words.every((word) => tool.fields.some((field) => field.words.includes(word)))) return true;
  return words.length < 2 && !words.some((word) => subjects.has(stemOf(word)));
}

function unhelpful(tool: Tool, error: DeclaredError): Fault[] {
  const { code, kind, repair, stop } = error;
  const [message, advice] = [textOf(tool, error, "message"), textOf(tool, error, "repair")];
  const faults: Fault[] = [];
  if (namesNoCause(message, tool) || message.text === code) {
    const remedy = "Name the value or the state that is at fault.";
    faults.push({
      ...onWords(message, message.text),
      message: `The message of ${code}, ${quote(message.text)}, does not say what is wrong.`,
      remedy,
    });
  }
  const remedy = "Say which field to change, and what value would pass or which tool gives it.";
  const isWait = kind === "TEMPORARY_UNAVAILABLE" && /later/i.test(advice.english);
  if (!isWait && (namesNoChange(advice, tool, message.text) || advice.text === message.text))
    faults.push({
      ...onWords(advice, advice.text),
      message: `The repair of ${code}, ${quote(advice.text)}, does not say what to change.`,
      remedy,
    });
  if (
    kind === "INVALID_ARGUMENT" &&
    !repair &&
    !stop &&
    faults.length === 0 &&
    !INVITATION.test(message.english)
  ) {
    const text = `${code} is about an argument but has no \`repair\`, so the model is told only its code.`;
    faults.push({
      at: tool.places.key("errors", code),
      onKey: true,
      message: text,
      remedy: `Add \`repair\`. ${remedy}`,
    });
  }
  return faults;
}

export const unhelpfulError: Rule = {
  name: "unhelpful-error",
  reason: "An error is a prompt. One that names nothing to change gets the same call again.",
  wrong: "errors:\n  BAD_AMOUNT: { kind: INVALID_ARGUMENT, message: Invalid request., repair: Try again. }",
  right: `
    errors:
      BAD_AMOUNT:
        kind: INVALID_ARGUMENT
        message: The amount is more than is left on this payment.
        repair: Refund at most what is left.`,
  check: eachTool((tool) => tool.contract.policy.errors.flatMap((error) => unhelpful(tool, error))),
};

const INVITATION =
  phrases(`(?:try|call|attempt|submit|send|ask|run|do)(?: [\\w'’]+){0,3} (?:again|once more|later|a second time|one more time), re-?try(?:ing)?, re-?(?:submit|send|attempt|run|issue),
  (?:try|use|pick|choose)(?: with| using)? (?:another|a different|other|a (?:smaller|lower|larger|higher|new)), (?:another|one more) (?:try|go|attempt|shot),
  (?:second|later|next|further|new) (?:try|attempt) (?:may|might|could|should|will|often|usually), (?:may|might|could|should) (?:work|succeed|go through), keep trying, repeat(?: the \\w+| it)?(?=\\.|$),
  (?:come|check) back, trying (?:\\w+ )?again, (?:second|another|fresh|new) attempt, worth (?:another |a )?(?:try|shot)`);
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
  if (
    NEGATION.test(lead + match[0]) ||
    /^ (?:will|would|does|is|won't) ?(?:not|n't|fail|useless|pointless|help)/.test(
      prose.english.slice(match.index + match[0].length),
    )
  )
    return undefined;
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
