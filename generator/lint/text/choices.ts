import { EXAMPLE_CUE, NEGATION, STOP_WORDS } from "../../words/vocabulary.js";
import { anyOf, leadUpTo, wordSet, wordsOf } from "../../words/words.js";

/** Values that a description lists. */
export interface Choices {
  values: string[];
  /** As written. */
  text: string;
  /** Introduced by words such as "one of", written in quotes, set off by a colon or brackets, or just there. */
  sign: "announced" | "quoted" | "set-off" | "running";
  /** Given as samples, or with room for others. */
  open: boolean;
}

const KINDS =
  "values?, options?, choices?, types?, modes?, formats?, states?, status(?:es)?, levels?, codes?";
const ANNOUNCED = anyOf(`(?:one|any|either) of(?: the following| these)?(?: \\w+(?=:))?, either,
  (?:valid|allowed|possible|supported|accepted|acceptable|permitted|available|legal|recogni[sz]ed)(?: \\w+){0,2}?(?: (?:are|is)|(?= ?:)),
  ${anyOf(KINDS)} (?:are|is), (?:values|options|choices|enum)(?= ?:),
  (?:must|can|may|should|could|has to|needs to)(?: only)? (?:be|equal)(?: set to| either| one of)?,
  (?:choose|pick|select)(?: from| between| among| one(?: of| from)?)?, (?:limited|restricted) to, nothing (?:but|other than),
  (?:accepts|supports|allows|takes|expects|we(?: only)? (?:accept|support|offer|sell|allow|have))(?: only)?, (?:available|comes) (?:in|as), only the (?:words|values), set (?:it |this )?to`);
const OPENER = new RegExp(
  `(\\b${ANNOUNCED}(?!\\w)[ :]*)|\\b(?:use|pass|send|only|say|write|enter)\\s|([:(\\[]|\\s[-–—]\\s|[.;?]\\s|^)|\\s(?=["'\`“‘])`,
  "gi",
);
const QUOTED = /^["'`“‘]([^"'`”’\n]{1,40})["'`”’]/;
const BARE =
  /^[\p{L}\d][\p{L}\d_.+-]*(?: [\p{L}\d][\p{L}\d_-]*){0,2}?(?=$| *[=:]| [-–—] | (?:for|if|when|means|to)\b)/u;
const SEPARATOR = /,\s*(?:or|and)\s+|\s+(?:or|and)\s+|\s*[,;|/]\s*|\s*\n\s*(?:[-*•]\s*)?/;
const MORE =
  /\b(?:etc|for (?:instance|example)|and so on|and more|(?:or|and) (?:any|an?other|others?|similar|custom|a|an|the|your)\b)|\.\.\.|…/i;
const CLOSING =
  /,? (?:only|(?:are|is) (?:the only |the (?:options|choices)|allowed|accepted|supported|valid|permitted|available|possible|understood|recogni[sz]ed).*|(?:and )?nothing else)$/i;
const REMARK = /^(?:defaults?|optional|required|case[- ](?:in)?sensitive|lower ?case|upper ?case)\b/i;
/** The values that follow hold only in some case, or are those of another field. */
const ELSEWHERE = /^(?:if|when|for)\b|\b(?:for|when \w+ is|if \w+ is)(?: the)? $/i;
/** "Makes a draft that can be kept or dropped" tells of the draft, and not of the field. */
const OF_A_THING = /\w an? [\w ]+ (?:that|which) (?:can|may) be $/i;
/** Several words after this are a pattern to fill in, such as 'Town, Country'. */
const AS_FORMAT = /\b(?:format|form|pattern)s?(?: of)?[: ]*$/i;
const LONGEST_LIST = 800;

/** Words for what a value is or how it is written: "name or id" lists no values. */
const NOT_VALUES = wordSet(`
  id ids identifier uuid slug login username path url uri string integer array object optional required
  null empty blank omitted omit both sha hash letter digit character alphanumeric hyphen underscore dash
  wildcard regex glob`);
/** Written as a pattern to fill in: a placeholder, a date, a range of characters, an address or a query. */
export const TEMPLATE = /[<>{}*=@:[\]]|yyyy|\bhh\b|^(?:a-z|0-9)|\d-\d|^#/i;
const INTRODUCES = new RegExp(`^${ANNOUNCED}(?!\\w)`, "i");

/** Every run of two or more values in a text. */
export function choicesIn(whole: string): Choices[] {
  const text = whole.replace(/\]\([^()\s]*\)|\w+:\/\/\S+|\{[^{}]*\}|\d\d?\/\d\d?\/\d{4}/g, (link) =>
    "\0".repeat(link.length),
  );
  const found: Choices[] = [];
  let end = 0;
  for (const opener of text.matchAll(OPENER)) {
    const cue = /^e\.g\.?,? ?/i.exec(text.slice(opener.index + opener[0].length));
    const start = opener.index + opener[0].length + (cue?.[0].length ?? 0);
    if (start < end) continue;
    const clause = clauseAt(text, start);
    const announced = opener[1] !== undefined || CLOSING.test(clause);
    const items =
      itemsOf(clause.replace(CLOSING, ""), announced) ??
      itemsOf(
        clause.split(/;|, (?:as|depending|which|where|with|and (?:nothing|anything))\b/)[0] as string,
        announced,
      );
    const lead = leadUpTo(text, start);
    if (
      !items ||
      NEGATION.test(lead.slice(-30).replace(/nothing (?:but|other)/i, "")) ||
      ELSEWHERE.test(lead) ||
      OF_A_THING.test(lead) ||
      (AS_FORMAT.test(lead) && items.some(({ value, quoted }) => quoted && value.includes(" ")))
    )
      continue;
    const setOff = /[:([–—-]/.test(opener[2] ?? "") ? "set-off" : "running";
    found.push({
      values: items.map(({ value }) => value),
      text: clause.trim(),
      sign: announced ? "announced" : items.every(({ quoted }) => quoted) ? "quoted" : setOff,
      open: EXAMPLE_CUE.test(lead) || MORE.test(text.slice(start, start + clause.length + 16)),
    });
    end = start + clause.length;
  }
  return found.length > 0 ? found : runningChoices(text);
}

/** Up to the end of the sentence, of the brackets around it, or of a list of bullets. */
function clauseAt(text: string, start: number): string {
  const rest = text.slice(start, start + LONGEST_LIST);
  const bullets = /^(?:[ \t]*\n\s*[-*•] [^\n]*){2,}/.exec(rest);
  if (bullets) return bullets[0];
  return /^\s*(?:\([^()]*\)|\[[^[\]]*\]|[^.!?()[\]\n]|\.(?=[^\s.]))*/.exec(rest)?.[0] ?? "";
}

function itemsOf(clause: string, announced: boolean): { value: string; quoted: boolean }[] | undefined {
  const plain = clause.replace(/^\s*\[(.*)\]\s*$/, "$1").replace(/\s*\([^()]*\)|\*\*/g, "");
  // "Errors/warnings" is errors and warnings.
  if (!announced && /(?<![\w/])[a-z]{3,}s\/[a-z]{3,}s(?![\w/])/i.test(plain)) return undefined;
  const isBullets = /^\s*[-*•] /.test(plain);
  const all = (isBullets ? plain.split(/\n\s*[-*•] /) : splitOutsideQuotes(plain)).map((piece) =>
    piece.trim(),
  );
  const remark = all.findIndex((piece, index) => index > 1 && REMARK.test(piece));
  const pieces = all.slice(0, remark < 0 ? undefined : remark).filter((piece) => piece && !MORE.test(piece));
  // In "Formats: a, b" the first word is a label; in "a: fast, b: slow" each value has a gloss.
  const [first = "", ...others] = pieces;
  const isLabelled = /^[^"'`]*:/.test(first) && !others.some((piece) => piece.includes(":"));
  if (isLabelled || (!isBullets && INTRODUCES.test(first) && /^\S+ /.test(first))) return undefined;
  const items: { value: string; quoted: boolean }[] = [];
  for (const piece of pieces) {
    const quoted = QUOTED.exec(piece)?.[1];
    // In `"a" and "b" methods`, the last word says whose values they are.
    if (quoted !== undefined && /^ \w+$/.test(piece.slice(quoted.length + 2))) return undefined;
    const value = quoted ?? BARE.exec(piece)?.[0];
    const isValue =
      value !== undefined && (quoted !== undefined || isBareValue(value, announced, items.length));
    if (isValue) items.push({ value, quoted: quoted !== undefined });
    else return undefined;
  }
  const quoted = items.filter((item) => item.quoted).length;
  const distinct = new Set(items.map(({ value }) => value)).size;
  return distinct > 1 && (quoted === 0 || quoted === items.length) ? items : undefined;
}

function isBareValue(value: string, announced: boolean, position: number): boolean {
  const words = value.toLowerCase().split(" ");
  if (/^(?:i\.e|e\.g)/.test(value)) return false;
  if (words.some((word) => NOT_VALUES.has(word))) return false;
  if (words.length === 1) return true;
  // At the start, several words are more likely the sentence that leads to the list.
  const isPhrase = /^(?:a|an|the|any|your|its|by|with|from)\b/i.test(value) || words.length > 2;
  return !isPhrase && (announced || position > 0);
}

function splitOutsideQuotes(text: string): string[] {
  const held: string[] = [];
  return text
    .replace(/(?<!\w)(["'`])[^"'`\n]{1,40}\1/g, (quoted) => `\0${held.push(quoted) - 1}\0`)
    .split(SEPARATOR)
    .map((piece) => piece.replace(/\0(\d+)\0/g, (_, index) => held[Number(index)] as string));
}

/** The words in quotes that a text offers as values of its own field. */
export function literalsIn(text: string): { value: string; text: string; lead: string }[] {
  return [...text.matchAll(/(?<![\w=:])(["'`])([\p{L}\d][\w.+-]{0,30})\1(?![\w:=])/gu)]
    .map((match) => ({ value: match[2] as string, text: match[0], lead: leadUpTo(text, match.index) }))
    .filter(
      ({ lead }) =>
        !NEGATION.test(lead) &&
        !/^(?:if|when|for|only|required|used)\b.*\b(?:is|for|with) (?!example|instance)[^,]*$|\b(?:for|when|if) (?:\w+ is |the )?(?:\S+ (?:and|or) )?$/i.test(
          lead,
        ),
    );
}

/** `Whether the parcel goes by road, rail or air.` */
function runningChoices(text: string): Choices[] {
  const run =
    /(?<![\w-])(?:[\w-]{1,30}, ){0,30}[\w-]{1,30}(?:,? or |(?<=, [\w-]+),? and )[\w-]{1,30}(?=[.;)]|$| \(|,? (?:as|depending|only|are|where|which|with))/.exec(
      text,
    );
  if (!run) return [];
  const values = run[0].split(SEPARATOR);
  const isWord = (value: string): boolean =>
    !STOP_WORDS.has(value) && !NOT_VALUES.has(wordsOf(value)[0] ?? "");
  const open = EXAMPLE_CUE.test(leadUpTo(text, run.index)) || MORE.test(run[0]);
  return values.every(isWord) ? [{ values, text: run[0], sign: "running", open }] : [];
}
