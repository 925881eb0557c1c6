import { ALSO_NOUNS, NEGATION, verbOf } from "../../words/vocabulary.js";
import { leadUpTo, phrases, quote, sentencesOf, wordSet, wordsOf } from "../../words/words.js";
import type { Tool } from "../model.js";
import { eachField, eachTool, onName, onWords, type Rule } from "../rule.js";

const KEY_NAME =
  /\bidempoten|\b(?:dedupe?|deduplication|de dup\w*|uniqueness|retry|replay) (?:key|id|token)|^client (?:request )?token$/;
const KEY_TEXT =
  phrases(`idempoten\\w+ (?:key|token|id), for idempotency, identif\\w+ this (?:attempt|request|call), (?:client|caller)[- ](?:generated|chosen), idempotent, (?:generate|make up|invent|choose) an? (?:\\w+ )?(?:unique|random|uuid), de-?dup\\w*,
  (?:prevent|avoid|detect|spot|catch|stop|ignore|drop|against|recogni[sz]e)\\w* (?:\\w+ ){0,3}?(?:duplicat\\w+|double[- ]\\w+|repeat\\w*|replay\\w*),
  (?:not|never|n't) (?:\\w+ ){1,3}twice, (?:same|reuse)(?: \\w+){0,5} (?:retry|retries|retrying|again), per (?:attempt|try), safe to (?:repeat|resend), safe(?:ly)? (?:to )?retr\\w+, retr\\w+ (?:are|is) safe,
  (?:only|at most|exactly) once, (?:unique|fresh|new|random)(?: \\w+){0,2} (?:for|per|to|on) (?:this|each|every|the) (?:request|call|attempt|operation)`);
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
    const isKey =
      KEY_NAME.test(words.join(" ")) ||
      (tool.writes && name === "nonce" && !/transaction|block|sign/i.test(description.text));
    // The id of a record is no such key, whatever is said of repeats.
    const isRecord =
      tool.contract.policy.idempotency.key?.includes(field.path) &&
      /^(?:the )?id of/i.test(description.english);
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
  "add make create append merge replace truncate clear insert set correct adjust drop remove discard write raise post submit",
);
const CLAUSE_VERB =
  /(?:^|\b(?:and|then|also|it|this|will|tool|which)\s+)(?:(?:also|then|permanently|automatically|immediately)\s+)?([a-z]+)\b(?= (?:the|a|an|it|its|them|their|all|any|each|this|that|one|part|\w+s)\b|(?<=^\w+) (?!to |of |every |in |are |is ))/gi;

const SURE = wordSet("update delete cancel send refund pay buy book transfer withdraw grant");
const NOUN_PHRASE = /^(?:(?:the|an?|all)\b|\w+ (?:of|to|about|for|on|in)\b|$)/i;
const MAKES_A_RESULT = /^(?:generat|render|draw|build|produc)/i;

/** Whether the name says that the tool writes. */
function nameWrites({ words, verb = "", purpose }: Tool): "surely" | "likely" | undefined {
  const opening = verbOf(wordsOf(purpose.english)[0]);
  const isCompound = words.includes("and") || words.includes("or");
  const own = isCompound ? (words.find((word) => verbOf(word)?.writes) ?? "") : verb;
  const reads = !isCompound && words.some((word) => verbOf(word)?.writes === false);
  if (!verbOf(own)?.writes || (reads && !opening?.writes)) return undefined;
  const purposeReads = opening?.writes === false || MAKES_A_RESULT.test(purpose.english);
  if (HARMLESS.has(own))
    return purposeReads ||
      words.length === 1 ||
      (own === "add" && /\b(?:numbers?|sum)\b/i.test(purpose.english))
      ? undefined
      : "likely";
  if (ALSO_NOUNS.has(own) && !opening?.writes)
    return words[0] === own && !purposeReads && !NOUN_PHRASE.test(purpose.english) ? "likely" : undefined;
  return purposeReads || !SURE.has(verbOf(own)?.meaning ?? "") ? "likely" : "surely";
}

/** "..., creating one if there is none" and "It is then marked as read". */
const IN_PASSING =
  /(?:, |\bwhile |\bby |\bthereby )([a-z]+)ing (?:the|a|an|it|its|them|one)\b|\b(?:is|are|gets?|will be) (?:then|also|thereby|automatically|immediately) ([a-z]+?)ed\b|\b(?:is|are|gets?) (mark)ed as\b|\b(as a side effect)/gi;

function writesInPassing({ purpose }: Tool): string | undefined {
  const writes = (stem = ""): boolean =>
    [stem, `${stem}e`, stem.slice(0, -1)].some(
      (verb) => verbOf(verb)?.writes && (verb === "create" || !HARMLESS.has(verb)),
    );
  const opening = sentencesOf(purpose.english).slice(0, 3).join(". ");
  return [...opening.matchAll(IN_PASSING)]
    .find(
      (match) =>
        (match[4] || writes(match[1] ?? match[2] ?? match[3])) &&
        !NEGATION.test(leadUpTo(opening, match.index)) &&
        !/\b(?:for|before|that|which)\b/.test(leadUpTo(opening, match.index)),
    )?.[0]
    .replace(/^, /, "");
}

function purposeWrites({ purpose }: Tool): string | undefined {
  const text = sentencesOf(purpose.english).slice(0, 3);
  for (const [position, sentence] of text.entries()) {
    for (const { 0: phrase, 1: written = "", index } of sentence.matchAll(CLAUSE_VERB)) {
      const verb = wordsOf(written)[0] ?? "";
      const isOpening = position === 0 && index === 0;
      // Later sentences in the imperative, and clauses after "to", tell the model what to do next.
      const isAdvice =
        position > 0
          ? !written.endsWith("s") && !/^(?:it|this|will|also)/i.test(phrase)
          : /\b(?:how to|can|before|whether)\b/.test(sentence.slice(0, index));
      const isNoun =
        ALSO_NOUNS.has(verb) &&
        !isOpening &&
        !/^ (?:the|a|an|it|its|them|their|that (?:it|the))\b/.test(sentence.slice(index + phrase.length));
      if (
        !verbOf(verb)?.writes ||
        (HARMLESS.has(verb) && !(isOpening && verb !== "add") && !/^(?:create|remove)$/.test(verb)) ||
        isAdvice ||
        isNoun
      )
        continue;
      if (
        !NEGATION.test(
          leadUpTo(sentence, index + phrase.length)
            .split(/[;,]/)
            .at(-1) ?? "",
        )
      )
        return sentence.slice(index + phrase.length - written.length);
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
    const phrase = byName ? undefined : (purposeWrites(tool) ?? writesInPassing(tool));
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
