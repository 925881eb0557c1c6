import { EXAMPLE_CUE } from "../../words/vocabulary.js";
import { anyOf, leadUpTo, phrases } from "../../words/words.js";

/** A limit that a description states. */
export interface Bound {
  side: "min" | "max";
  value: number;
  /** As written. */
  text: string;
  /** The few words after the number, which may say what it counts. */
  after: string;
}

export const NUMBER =
  "-?\\d{1,15}(?:,\\d{3})*(?:\\.\\d+)?(?![\\w/^*]|[.,:]\\d|[- ](?:based|indexed|hundred|thousand|million))";

export const readNumber = (text: string): number => Number(text.replaceAll(",", ""));

const [MIN, MAX] = ["min", "max"].map((side) => `[$€£]?(?<${side}>${NUMBER})`);
const NOT = "(?:no|not|never|cannot|\\w+n't)(?: [a-z]+){0,3}?";
const ABOVE = "(?:(?:more|greater|larger|longer|higher) than|above|over)";
const BELOW = "(?:(?:less|fewer|smaller|shorter|lower) than|below|under)";
const LINK = "(?: (?:allowed|value|length|size|count|number|page|amount)){0,3}(?: is| of| ?[:=])? ?";

/** The first form to match a stretch of text has it. */
const FORMS = [
  `between ${MIN}%? and ${MAX}`,
  `(?<![:/])(?:from )?${MIN}(?: ?(?:-|–|\\.{2,3}) ?| (?:to|through) )${MAX}(?!-)`,
  anyOf(`at most , up to (?:a maximum of )?, ${NOT} (?:${ABOVE}|(?:to )?exceed) , (?:capped at|limited to) ,
    ${BELOW} or equal to , (?:<=|≤) ?, (?:max\\.?|maximum|upper limit)${LINK}`) + MAX,
  anyOf(`at least , ${NOT} ${BELOW} , ${ABOVE} or equal to , (?:>=|≥) ?, (?:min\\.?|minimum)${LINK}`) + MIN,
  `${MAX}(?: \\w+)? (?:or (?:less|fewer)|at most|max(?:imum)?(?=[.,;)]|$))`,
  `${MIN}(?: \\w+)? (?:or (?:more|greater|higher)|at least)`,
].map((pattern) => new RegExp(`(?<![\\w.-])${pattern}`, "gi"));

/** The limit holds only sometimes, or is a good choice among others that pass too. */
const HEDGE =
  phrases(`if, when, unless, otherwise, ideal\\w*, prefer\\w*, try, tries, about, around, clamped, covers, where,
  each \\w* ?(?:has|holds|contains|returns), works? well, best, good`);
const ADVICE = phrases(
  "recommend\\w*, suggest\\w*, typical\\w*, usual\\w*, e\\.g, for example, such as, use",
);

/** What follows this in a clause is advice: "we recommend at most 20". */
const ADVISES = /\b(?:recommend|suggest|advis)\w*[^,\d]*$/i;

export function boundsIn(whole: string): Bound[] {
  if (!/\d/.test(whole)) return [];
  const text = whole.split(/\bexamples?:\s*\n/i)[0] as string;
  const taken: [number, number][] = [];
  return FORMS.flatMap((form) => [...text.matchAll(form)]).flatMap(({ 0: words, index, groups = {} }) => {
    const end = index + words.length;
    if (taken.some(([from, to]) => index < to && from < end)) return [];
    taken.push([index, end]);
    const sentence = leadUpTo(text, index);
    const lead = sentence.split(/[;(]/).at(-1) as string;
    const rest = /^[^.,;()]{0,40}/.exec(text.slice(end))?.[0] ?? "";
    if (EXAMPLE_CUE.test(lead.slice(-24)) || HEDGE.test(lead + rest) || ADVICE.test(rest)) return [];
    if (ADVISES.test(lead)) return [];
    const { min, max } = groups;
    // A limit may follow advice in one sentence, but a range is part of it, as in "Typical sizes (10-20)".
    if (min && max && (readNumber(min) >= readNumber(max) || ADVICE.test(sentence))) return [];
    const after = `${/\d (?!to|and|or|at|through)([a-z]+) /.exec(words)?.[1] ?? ""}${rest}`.trim();
    return Object.entries(groups).map(([side, value]) => ({
      side: side as Bound["side"],
      value: readNumber(value),
      text: words,
      after,
    }));
  });
}
