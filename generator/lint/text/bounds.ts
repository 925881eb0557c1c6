import { getOwn } from "../../../runtime/core/json.js";
import { EXAMPLE_CUE } from "../../words/vocabulary.js";
import { anyOf, leadUpTo, phrases } from "../../words/words.js";

/** A limit that a description states. */
export interface Bound {
  side: "min" | "max";
  value: number;
  exclusive: boolean;
  /** As written. */
  text: string;
  /** The few words after the number, which may say what it counts. */
  after: string;
}

const NUMBER_WORDS: Record<string, number> = {
  ...Object.fromEntries(
    "zero one two three four five six seven eight nine ten eleven twelve"
      .split(" ")
      .map((word, n) => [word, n]),
  ),
  fifteen: 15,
  twenty: 20,
  thirty: 30,
  forty: 40,
  fifty: 50,
  sixty: 60,
  ninety: 90,
  "a dozen": 12,
  "a hundred": 100,
  "one hundred": 100,
  "a thousand": 1000,
  "one thousand": 1000,
};

const SPELLED = Object.keys(NUMBER_WORDS).toSorted((a, b) => b.length - a.length);
export const NUMBER = `(?:-?\\d{1,15}(?:,\\d{3})*(?:\\.\\d+)?|\\b(?:${SPELLED.join("|")})\\b)(?![\\w/^*]|[.,:]\\d|[- ](?:based|indexed|hundred|thousand|million))`;

export function readNumber(text: string): number {
  return getOwn(NUMBER_WORDS, text.toLowerCase()) ?? Number(text.replaceAll(",", ""));
}

const N = `[$€£]?(${NUMBER})`;
const NOT = "(?:no|not|never|nothing|cannot|\\w+n't)(?: [a-z]+){0,3}?";
const ABOVE = "(?:(?:more|greater|larger|longer|higher|bigger) than|above|over|beyond)";
const BELOW = "(?:(?:less|fewer|smaller|shorter|lower) than|below|under)";
const LINK =
  "(?: (?:allowed|permitted|accepted|possible|value|length|size|count|number|page|amount)){0,3}(?: is| of| ?[:=])? ?";
const REFUSED =
  "(?: \\w+)? (?:(?:is|are|gets?|will be) (?:rejected|refused|invalid|not \\w+)|cannot|can't|fails?)";

const form = (side: Bound["side"], pattern: string, exclusive = false): Form => ({
  side,
  exclusive,
  pattern: new RegExp(`(?<![\\w.-])${pattern}`, "gi"),
});

interface Form extends Pick<Bound, "side" | "exclusive"> {
  pattern: RegExp;
}

/** The first form to match a stretch of text has it, so "no more than" comes before "more than". */
const FORMS = [
  form(
    "max",
    `${anyOf(`at (?:the )?(?:very )?most , (?:as many as|as much as|only the first|fits? (?:in|within|into)|stay within|room for) , (?:maximum|largest|longest|highest)(?: [a-z]+){1,3} is , up to (?:a maximum of )?, ${NOT} ${ABOVE} , ${NOT} (?:to )?exceed(?:ing)? ,
      (?:capped|caps?|tops out|maxes out) (?:at|to) , limited to , ${BELOW} or equal to , (?:<=|≤) ?,
      (?:max\\.?|maximum|(?:upper |hard )?limit|cap|ceiling|upper bound|highest|largest)${LINK}`)}${N}`,
  ),
  form(
    "min",
    `${anyOf(`at (?:the )?least , (?:minimum|smallest|shortest|lowest)(?: [a-z]+){1,3} is , ${NOT} ${BELOW} , ${ABOVE} or equal to , (?:>=|≥) ?,
      (?:min\\.?|minimum|lower (?:bound|limit)|floor|lowest|smallest)${LINK}`)}${N}`,
  ),
  form(
    "max",
    `${N}(?:[ -]\\w+)? (?:or (?:less|fewer|lower|below|under|younger|shorter|smaller)|at (?:the )?(?:very )?(?:most|longest|latest|highest|outside)|(?:limit|cap)\\b|and (?:no|not) (?:more|longer)|max(?:imum)?(?=[.,;)]|$)|tops|is the (?:max\\w*|limit|most|highest|largest|longest|cap|ceiling|upper))`,
  ),
  form(
    "min",
    `${N}(?: \\w+)? (?:or (?:more|greater|higher|above|over|older|longer|larger)|at (?:the )?(?:very )?(?:least|shortest|earliest|lowest)|is the (?:min\\w*|lowest|least|smallest|shortest)|min(?:imum)(?=[.,;)]|$)|and up)`,
  ),
  form("max", `${ABOVE} ${N}(?=${REFUSED})`),
  form("min", `${BELOW} ${N}(?=${REFUSED})`),
  form("max", `(?:be|stay|keep (?:it|this|them)) (?:${BELOW}|<) ?${N}`, true),
  form("min", `(?:be|stay) (?:${ABOVE}|>) ?${N}`, true),
  form("max", `(?<=^|[,;:.] |\\()${BELOW} ${N}`, true),
  form("min", `(?<=^|[,;:.] |\\()${ABOVE} ${N}`, true),
];
const GLOSS = "(?: ?\\([^()]{1,30}\\)|%)?";
const RANGE = new RegExp(
  `(?<![\\w.:/-])(?:between ${N}${GLOSS} and |(?:from )?${N}${GLOSS}(?:(?<=\\[-?[\\d.]+), ?(?=[\\d.]+\\])| ?(?:-|–|\\.{2,3}) ?| (?:up to|to|through) ))${N}(?!-)`,
  "gi",
);
const EXACT = new RegExp(`\\bexactly ${N}(?= (?:char|letter|digit|item))`, "gi");
const SIGN =
  /\b(?:(non-?negative|(?:not|cannot|never)(?: be)? negative)|(?:be|an?) positive(?= (?:integer|number|whole|amount|value)|[.,;)]|$))/i;
/** The limit holds only sometimes, or is advice. */
const HEDGE = phrases(
  "if, when, unless, otherwise, ideally, prefer\\w*, try, aim, about, around, roughly, clamped, each \\w* ?(?:has|holds|contains|returns), covers, tries, gives",
);

/** The numbers are a good choice, and others pass too. */
const ADVICE =
  phrases(`recommend\\w*, suggest\\w*, typical\\w*, usual\\w*, normally, generally, e\\.g, for example, such as,
  start with, ideal, optimal, best, works? well, good, enough, sufficient, reasonable, sensible`);

const ANY_NUMBER = new RegExp(`${NUMBER}|positive|negative`, "i");

export function boundsIn(text: string): Bound[] {
  if (!ANY_NUMBER.test(text)) return [];
  const bounds: Bound[] = [];
  const examples = /\bexamples?:\s*\n/i.exec(text)?.index ?? text.length;
  const taken: [number, number][] = [];
  const add = (match: RegExpExecArray, ...stated: Pick<Bound, "side" | "value" | "exclusive">[]): void => {
    const [start, end] = [match.index, match.index + match[0].length];
    if (taken.some(([from, to]) => start < to && from < end)) return;
    taken.push([start, end]);
    const lead = leadUpTo(text, start).split(/[;(]/).at(-1) as string;
    const after = /^[^.,;()]{0,40}/.exec(text.slice(end))?.[0] ?? "";
    if (start > examples && /^\s*[-*•] /.test(text.slice(text.lastIndexOf("\n", start)))) return;
    if (EXAMPLE_CUE.test(lead.slice(-24)) || HEDGE.test(lead + after) || ADVICE.test(after)) return;
    // A limit may follow advice in one sentence, but a range is part of it, as in "Typical sizes (10-20)".
    const isRange = stated.length > 1;
    if (
      isRange &&
      (ADVICE.test(
        leadUpTo(text, start)
          .split(/[;,] (?=\D)/)
          .at(-1) as string,
      ) ||
        (/\buse $/i.test(lead) && /^(?: \w+)? for /.test(after)))
    )
      return;
    const counted = /\d[ -]([a-z]+) (?!to|and)/.exec(match[0])?.[1] ?? "";
    for (const bound of stated) bounds.push({ ...bound, text: match[0], after: `${counted}${after}`.trim() });
  };
  for (const match of text.matchAll(RANGE)) {
    const [low, high] = [readNumber((match[1] ?? match[2]) as string), readNumber(match[3] as string)];
    if (low < high)
      add(
        match,
        { side: "min", value: low, exclusive: false },
        { side: "max", value: high, exclusive: false },
      );
  }
  for (const match of text.matchAll(EXACT)) {
    const value = readNumber(match[1] as string);
    add(match, { side: "min", value, exclusive: false }, { side: "max", value, exclusive: false });
  }
  for (const { side, exclusive, pattern } of FORMS) {
    for (const match of text.matchAll(pattern))
      add(match, { side, exclusive, value: readNumber(match[1] as string) });
  }
  const sign = SIGN.exec(text);
  if (sign && !bounds.some(({ side }) => side === "min"))
    add(sign, { side: "min", value: 0, exclusive: sign[1] === undefined });
  return bounds;
}
