import { ALSO_NOUNS, NEGATION, verbOf } from "../../words/vocabulary.js";
import { anyOf, phrases, quote, sentencesOf, wordSet, wordsOf } from "../../words/words.js";
import type { Tool } from "../model.js";
import { eachField, eachTool, onName, onWords, type Rule } from "../rule.js";
import { meaningOf } from "../similar.js";

const KEY_NAME = /\bidempoten|\b(?:dedupe?|deduplication|uniqueness|retry) (?:key|id|token)$/;
const KEY_TEXT = phrases(`idempoten\\w+, (?:generate|make up|choose) an? (?:\\w+ )?(?:unique|random|uuid),
  (?:prevent|avoid|detect|ignore)\\w* (?:\\w+ ){0,3}?(?:duplicat\\w+|double[- ]\\w+), (?:not|never|n't) (?:\\w+ ){1,3}twice,
  (?:unique|fresh|new|random)(?: \\w+){0,2} (?:for|per) (?:each|every) (?:request|call|attempt)`);
const KEY_HEADS = wordSet("key id token nonce uuid reference ref");

export const modelSuppliedKey: Rule = {
  name: "model-supplied-key",
  reason: "A model makes up a new idempotency key when it tries again, so the key protects nothing.",
  wrong: "idempotency_key: { type: string, description: A unique key for this request. }",
  right: "payment_id: { type: string, description: Id of the payment. }",
  check: eachField((field) => {
    const { words, name, description, tool, schema, leaf } = field;
    if (leaf?.kind !== "string" || schema.from) return undefined;
    const said =
      tool.writes && KEY_HEADS.has(words.at(-1) ?? "") ? KEY_TEXT.exec(description.english)?.[0] : undefined;
    const isKey = KEY_NAME.test(words.join(" "));
    // The id of a record is no such key, whatever is said of repeats.
    const isRecord = /^(?:the )?id of|\b(?:returned|identifier for)\b/i.test(description.english);
    if (!isKey && (!said || isRecord)) return undefined;
    return {
      ...(said && !isKey ? onWords(description, said) : onName(field)),
      message: `\`${name}\` is an idempotency key that the model must supply${said && !isKey ? `: ${quote(said)}` : ""}.`,
      remedy: "Remove it, and have the code supply the key: an executor has `ctx.idempotencyKey`.",
    };
  }),
};

/** A read may do these to what it returns, and nothing outside it changes. */
const HARMLESS = wordSet(
  "add make create append merge replace truncate clear insert set correct adjust drop remove discard write raise post submit attach",
);
const SURE = wordSet("update delete cancel send refund pay buy book transfer withdraw grant");

/** Whether the name says that the tool writes, and the purpose does not open with a read. */
function nameWrites({ words, verb = "", purpose }: Tool): "surely" | "likely" | undefined {
  const second = /\b(?:and|or) (\w+)/.exec(words.join(" "))?.[1] ?? "";
  if (verbOf(second)?.writes && !ALSO_NOUNS.has(second)) return "likely";
  const opening = verbOf(wordsOf(purpose.english)[0]);
  const reads = opening?.writes === false || words.some((word) => verbOf(word)?.writes === false);
  if (!verbOf(verb)?.writes || reads || HARMLESS.has(verb)) return undefined;
  if (ALSO_NOUNS.has(verb) && !opening?.writes) return undefined;
  return SURE.has(meaningOf(verb)) ? "surely" : "likely";
}

/** A verb whose subject is the tool, and which has an object: "It also closes the", "and mark it", ", creating one". */
const DEED = new RegExp(
  `(^(?:fetch|read|call|view|open|runn)ing(?: \\w+){1,2}? (?=\\w+s )|^|\\b(?:this|it|tool|call|endpoint|method|function|and|then|also) |, (?=\\w+ing ))(?:(?:will|also|then|\\w+ly) )*([a-z]+) (?=(?<=also \\w+s )|${anyOf("the, an?, it, its, them, their, all, any, each, one")}\\b)`,
  "gi",
);
/** A change that the call makes, unless the rest of the sentence gives it another cause or time. */
const UNDERGONE =
  /\b(?:(?:is|are|will be|gets?) (?:(?:then|also|\w+ly) )*(?:marked as (?:read|seen|done|\w+ed)|deleted|erased|purged|charged|debited|reset|incremented)|will be (?:\w+ly )?(?:created|saved))\b(?!.*\b(?:by|when|after|every|at|once|on|if|\w+ly)\b)/i;
/** The clause is about what something else does, or what the caller may do. */
const OF_OTHERS = /\b(?:to|can|before|after|whether|which|that|who|how|if|when|once|until|you)\b/i;
/** Where a harmless verb does change something. */
const STORE =
  /\b(?:to|from|in|into) (?:the |an? |your |their )?(?:\S+ )?(?:inbox|queue|ledger|log|database|disk|account|table|history|record)s?\b/i;

function purposeWrites({ purpose }: Tool): string | undefined {
  for (const [position, sentence] of sentencesOf(purpose.english).entries()) {
    const isOwn = (end: number): boolean =>
      ![OF_OTHERS, NEGATION].some((cue) =>
        cue.test(sentence.slice(0, end).replace(/^(?:if|when (?:called|run|used))\b[^,]*,/i, "")),
      );
    const undergone = UNDERGONE.exec(sentence);
    if (position > 0 && undergone && isOwn(undergone.index)) return sentence;
    for (const { 0: phrase, 1: lead = "", 2: written = "", index } of sentence.matchAll(DEED)) {
      const stem = lead === ", " ? written.replace(/ing$/, "") : written.toLowerCase();
      const verb = [wordsOf(stem)[0] ?? "", `${stem}e`].find((form) => verbOf(form)?.writes);
      const isOpening = position === 0 && index === 0;
      // A later sentence in the imperative tells the model what to do next.
      const isStated = position === 0 || written.endsWith("s") || lead === ", " || /\bwill /.test(phrase);
      if (!verb || !isStated || !isOwn(index + lead.length)) continue;
      if (!HARMLESS.has(verb) || (!isOpening && (verb === "create" || STORE.test(sentence.slice(index)))))
        return sentence.slice(index).replace(/^, /, "");
    }
  }
  return undefined;
}

export const writeMarkedReadOnly: Rule = {
  name: "write-marked-read-only",
  severity: "error",
  reason: `A read is retried, run in parallel and never checked for duplicates, so a write that is marked as one can
    act twice. Where the wording leaves doubt, the finding is a warning.`,
  wrong: "name: cancel_order\npurpose: Cancel an order that has not been shipped.\nidempotency: read_only",
  right:
    "name: cancel_order\npurpose: Cancel an order that has not been shipped.\nidempotency: idempotent_write",
  check: eachTool((tool) => {
    if (tool.contract.policy.idempotency.class !== "read_only" || !tool.english) return undefined;
    const byName = nameWrites(tool);
    const phrase = byName ? undefined : purposeWrites(tool);
    if (!byName && !phrase) return undefined;
    return {
      at: tool.places.key("idempotency"),
      message: `${phrase ? `The purpose says ${quote(phrase)}` : `The name \`${tool.name}\` says that it writes`}, but the tool is marked as read-only.`,
      remedy: "Mark it as a write, by `idempotency` or `readOnlyHint`, or reword it if it changes nothing.",
      ...(byName !== "surely" && { unsure: true }),
    };
  }),
};

export const parallelWrite: Rule = {
  name: "parallel-write",
  preset: "strict",
  reason: "Writes that overlap take effect in no set order.",
  wrong: "idempotency: non_idempotent_write\nparallel: true",
  right: "idempotency: non_idempotent_write\nparallel: false",
  check: eachTool(({ writes, contract, places }) => {
    if (!writes || !contract.policy.parallel) return undefined;
    return {
      at: places.key("parallel"),
      message: "This write has `parallel: true`, so it may overlap other calls of its turn.",
      remedy: "Write `parallel: false`.",
    };
  }),
};

const FINAL_ACTS = wordSet("delete refund pay buy transfer withdraw sell");
const IRREVERSIBLE = phrases(
  "irreversibl[ey], irrevocabl[ey], permanently, (?:cannot|can't) be (?:undone|reversed|recovered|restored)",
);
const REVERSIBLE = phrases("trash, soft[- ]delet\\w+, can be (?:undone|restored|recovered)");

export const unguardedEffect: Rule = {
  name: "unguarded-effect",
  preset: "strict",
  reason: `Money that has moved and data that is gone do not come back, so someone should decide whether a person
    is asked first. \`approval: none\` records that nobody is.`,
  wrong: "name: refund_payment\nidempotency: non_idempotent_write",
  right: "name: refund_payment\nidempotency: non_idempotent_write\napproval: required",
  check: eachTool(({ writes, verb, purpose, places }) => {
    if (!writes || places.written(places.key("approval")) !== undefined) return undefined;
    const act = [verb, wordsOf(purpose.english)[0]].find((word) =>
      FINAL_ACTS.has(verbOf(word)?.meaning ?? ""),
    );
    const said = IRREVERSIBLE.exec(purpose.english)?.[0] ?? (REVERSIBLE.test(purpose.english) ? "" : act);
    if (!said) return undefined;
    return {
      at: places.key("name"),
      message: `${quote(said)} marks an act that cannot be taken back, but the tool has no \`approval\`.`,
      remedy: "Add `approval: required`, or `approval: none` if that is decided.",
    };
  }),
};
