import { FORMAT_PATTERNS } from "../../runtime/values/sample-scalar.js";
import { alphabetOf } from "./alphabet.js";
import { Automaton } from "./automaton.js";
import { type Answer, type Facts, MAX_WITNESS_LENGTH, type Solver } from "./facts.js";
import { type Demand, Language } from "./language.js";

/** Where the automata only approximate the facts, this many texts are tried of each of this many lengths. */
const [TEXTS_TRIED, LENGTHS_TRIED] = [200, 12];

const DATE = "\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])";
const TIME = "([01]\\d|2[0-3]):[0-5]\\d:\\d\\d(\\.\\d+)?([zZ]|[+-]\\d\\d:\\d\\d)";
const MAILBOX = "[\\w.!#$%&'*+/=?^`{|}~-]+";

/** For some formats, a pattern that every text of the format matches. */
const FORMAT_OUTLINES = new Map(
  Object.entries({
    date: `^${DATE}$`,
    time: `^${TIME}$`,
    "date-time": `^${DATE}[tT]${TIME}$`,
    duration: "^P[\\dYMWDTHS]+$",
    email: `^${MAILBOX}@[A-Za-z\\d-]+(\\.[A-Za-z\\d-]+)+$`,
    hostname: "^[A-Za-z\\d][A-Za-z\\d.-]*$",
    ipv4: "^\\d{1,3}(\\.\\d{1,3}){3}$",
    uri: "^[A-Za-z][A-Za-z\\d+.-]*:[!-~]*$",
    url: "://",
    byte: "^[A-Za-z\\d+/]*={0,2}$",
  }),
);

export function solveString(facts: Facts, solver: Solver): Answer {
  const demand = (source: string | undefined, mustMatch: boolean, lenient: boolean): Demand[] =>
    source === undefined ? [] : [{ automaton: new Automaton(source, lenient, solver), mustMatch }];
  const matching = facts.met("pattern").flatMap(({ source }) => demand(source, true, true));
  const failing = (lenient: boolean): Demand[] =>
    facts.unmet("pattern").flatMap(({ source }) => demand(source, false, lenient));
  const formats = facts.met("format").map(({ name }) => name);

  // Every text that fits the facts is among these, so finding none is a proof.
  const wide = [
    ...matching,
    ...failing(false),
    ...formats.flatMap((name) => demand(FORMAT_OUTLINES.get(name), true, true)),
  ];
  const isExact =
    formats.length + facts.unmet("format").length === 0 && wide.every(({ automaton }) => automaton.isExact);
  if (!isExact) {
    const typical = (name: string): Demand[] =>
      demand(`^(?:${FORMAT_PATTERNS.get(name) ?? ".*"})$`, true, true);
    const answer = searchAmong(
      [...matching, ...failing(true), ...formats.flatMap(typical)],
      facts,
      solver,
      false,
    );
    if (typeof answer === "object") return answer;
  }
  const answer = searchAmong(wide, facts, solver, isExact);
  if (answer !== "unknown") return answer;
  // No format takes this, and an automaton that knows no format has no reason to try it.
  const odd = "( \\".padEnd(Math.min(facts.sizes("string").least, MAX_WITNESS_LENGTH), "a");
  return facts.allow(odd) ? { value: odd } : answer;
}

function searchAmong(demands: Demand[], facts: Facts, solver: Solver, isExact: boolean): Answer {
  const excluded = facts
    .unmet("among")
    .flatMap(({ values }) => [...values].filter((one) => typeof one === "string"));
  const alphabet = alphabetOf(
    demands.map(({ automaton }) => automaton),
    new Set(excluded.flatMap((text) => [...text])),
  );
  const language = new Language(demands, alphabet, solver);
  const { least, most } = facts.sizes("string");
  let failure: Answer = "none";
  let lengthsLeft = LENGTHS_TRIED + excluded.length;
  // The empty text comes last: in a witness, it would look like the cause.
  for (const length of language.lengths(Math.max(least, 1), most)) {
    if (!isExact) failure = "unknown";
    if (length > MAX_WITNESS_LENGTH || lengthsLeft-- === 0) {
      failure = "unknown";
      break;
    }
    let textsLeft = TEXTS_TRIED + excluded.length;
    for (const value of language.texts(length)) {
      if (facts.allow(value)) return { value };
      if (textsLeft-- > 0) continue;
      failure = "unknown";
      break;
    }
  }
  return facts.allow("") ? { value: "" } : failure;
}
