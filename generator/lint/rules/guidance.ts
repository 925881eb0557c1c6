import type { Origin, Schema } from "../../../runtime/core/schema.js";
import { forEachSchema } from "../../../runtime/values/schema-tree.js";
import type { Sources } from "../../load/sources.js";
import { STOP_WORDS } from "../../words/vocabulary.js";
import { phrases, quote } from "../../words/words.js";
import type { Tool } from "../model.js";
import { eachTool, type Fault, type Rule } from "../rule.js";

const SAYS_WHEN =
  phrases(`use (?:this|it|when|for|to|if|after|before), used (?:for|when|to), useful, when (?:the )?(?:user|customer|you),
  call (?:this|it), (?:best|ideal|good|great|perfect|suitable) for, when to use, use cases?, should be (?:used|called)`);
const SAYS_NOT_FOR = phrases("not for, (?:do not|don't|never) (?:use|call), instead");
const SAYS_NOT_RETURNED = phrases("(?:does not|doesn't|never|will not|won't) (?:return|include|show|list)s?");

function lacking({ places }: Tool, key: string, message: string, remedy: string): Fault {
  return { at: places.key("purpose"), onKey: true, message: `There is no \`${key}\`: ${message}`, remedy };
}

export const missingUseWhen: Rule = {
  name: "missing-use-when",
  preset: "strict",
  reason: "A purpose says what a tool does. The model also needs the situations that call for it.",
  wrong: "purpose: Read the state of a support ticket.",
  right:
    "purpose: Read the state of a support ticket.\nuseWhen:\n  - The customer asks what became of a problem.",
  check: eachTool((tool) => {
    if (tool.contract.useWhen.length > 0 || SAYS_WHEN.test(tool.purpose.english)) return undefined;
    const remedy = "Add `useWhen`, with a line for each situation.";
    return lacking(tool, "useWhen", "nothing says when to call this tool.", remedy);
  }),
};

export const missingNotFor: Rule = {
  name: "missing-not-for",
  preset: "strict",
  reason: "Among several tools, the cases that a tool is not for steer the model to the right one.",
  wrong: "name: cancel_order\n---\nname: refund_payment\nnotFor: [An order that is unpaid.]",
  right: `
    name: cancel_order
    notFor:
      - { case: Giving money back., use: refund_payment }
    ---
    name: refund_payment
    notFor: [An order that is unpaid.]`,
  check: eachTool((tool, { names }) => {
    if (names.size < 2 || tool.contract.notFor.length > 0 || SAYS_NOT_FOR.test(tool.purpose.english))
      return undefined;
    const remedy =
      "Add `notFor`, with the nearest case that it does not serve and, under `use`, the tool that does.";
    return lacking(tool, "notFor", "nothing says when this is the wrong tool.", remedy);
  }),
};

export const missingDoesNotReturn: Rule = {
  name: "missing-does-not-return",
  preset: "strict",
  reason:
    "A read is called for its result. A model that expects something which is not there calls again, or makes it up.",
  wrong: "idempotency: read_only",
  right: "idempotency: read_only\ndoesNotReturn: The parcel's current location.",
  check: eachTool((tool) => {
    if (tool.writes || tool.contract.doesNotReturn || SAYS_NOT_RETURNED.test(tool.purpose.english))
      return undefined;
    const remedy = "Add `doesNotReturn`, with what a reader might expect in vain.";
    return lacking(tool, "doesNotReturn", "nothing says what the result leaves out.", remedy);
  }),
};

const COMMENT_AFTER_TEXT = /[^\s#][ \t]+#/;
const COMMENT = /([ \t]+)#([^\r\n]*)/y;
const REAL_COMMENT = /^\s*(?:toolc-ignore|todo|fixme|note\b|xxx|yaml|prettier|noqa)/i;
/** After one of these, `#` is the sign for a number. */
const NUMBERED =
  /\b(?:order|ticket|issue|invoice|phone|account|tracking|serial|reference|item|part|case|line|as|like|e\.g\.?|prefix|leading)$/i;

function textsOf({ guidance, contract, places }: Tool): Origin[] {
  const texts = guidance.map(({ at }) => at());
  for (const { code } of contract.policy.errors)
    texts.push(...["message", "repair"].map((key) => places.key("errors", code, key)));
  const add = (schema: Schema): unknown =>
    schema.description && texts.push(places.keyword(schema, "description"));
  forEachSchema(contract.input, add);
  if (contract.output) forEachSchema(contract.output, add);
  return texts;
}

function cutAt(at: Origin, sources: Sources): Fault | undefined {
  const source = sources.open(at.file);
  const written = COMMENT_AFTER_TEXT.test(source.text) ? source.writtenAt(at.pointer) : undefined;
  if (!written?.plain) return undefined;
  COMMENT.lastIndex = written.offset + written.text.length;
  const [, gap, lost = ""] = COMMENT.exec(source.text) ?? [];
  // The loader warns of every `#` with no space after it. Only as a rule's finding can that go into a baseline.
  const isSure = /^[^\s#]/.test(lost);
  const isComment = REAL_COMMENT.test(lost) || /(?<!e\.g)[.!?。]$/.test(written.text);
  if (gap !== " " || (isComment && !isSure)) return undefined;
  const dangles =
    STOP_WORDS.has(written.text.split(" ").at(-1)?.toLowerCase() ?? "") || /[,(]$/.test(written.text);
  const runsOn =
    /^ [^A-Z].*[.)]\s*$/.test(lost) || (NUMBERED.test(written.text) && /^(?: [^A-Z]|$)/.test(lost));
  if (!isSure && !dangles && !runsOn) return undefined;
  return {
    at,
    words: written.text.split("\n").at(-1),
    message: `YAML ends this text at the \`#\`, so ${quote(`#${lost}`)} is lost.`,
    remedy: `Put the whole text in quotes. If it is a comment, ${isSure ? "put a space after the `#`" : "end the text with a full stop"}.`,
    fix: isSure && !isComment && (dangles || /^\d|[.)]\s*$/.test(lost)) ? { quote: at } : undefined,
  };
}

export const textCutByComment: Rule = {
  name: "text-cut-by-comment",
  reason: "In YAML, a space and a `#` start a comment, even in the middle of a sentence.",
  wrong: "invoice_code:\n  type: string\n  description: The code as printed, such as #1042.",
  right: 'invoice_code:\n  type: string\n  description: "The code as printed, such as #1042."',
  fix: "puts the text in quotes, where the sentence plainly goes on.",
  check(set) {
    const files = set.sources
      .filesRead()
      .filter((file) => /\.ya?ml$/i.test(file) && set.sources.exists(file));
    if (!files.some((file) => COMMENT_AFTER_TEXT.test(set.sources.open(file).text))) return [];
    return eachTool((tool) => textsOf(tool).flatMap((at) => cutAt(at, set.sources) ?? []))(set);
  },
};
