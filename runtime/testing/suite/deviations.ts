import { isObject, type Json } from "../../core/json.js";
import { canonicalJson } from "../../values/canonical.js";
import { keysOf } from "../scenario/leaks.js";
import { timeless } from "./answer.js";
import { isIdField } from "./snapshot.js";
import { show } from "./subject.js";

/** By path, the values found there, in no order. */
type Facts = Map<string, string[]>;

interface Deviation {
  path: string;
  text: string;
}

/** Such as `ord_17`, without what a counter may have put there. */
const unnumbered = (text: string): string => text.replace(/\d+/g, "#");

function factsOf(value: Json, keys: ReadonlySet<string>): Facts {
  const facts: Facts = new Map();
  const walk = (part: Json, path: string): void => {
    if (Array.isArray(part)) for (const item of part) walk(item, `${path}[]`);
    else if (isObject(part))
      for (const [key, child] of Object.entries(part))
        walk(child, `${path && `${path}.`}${keys.has(unnumbered(key)) ? unnumbered(key) : "*"}`);
    else if (facts.has(path)) facts.get(path)?.push(canonicalJson(part));
    else facts.set(path, [canonicalJson(part)]);
  };
  walk(timeless(value), "");
  for (const values of facts.values()) values.sort();
  return facts;
}

type Measure = (values: string[]) => string | number;

/** The strictest way to compare the values at a path, of those by which the runs of each way agree. */
function measureOf(path: string, known: readonly string[][][], mintsIds: boolean): Measure | undefined {
  const field = path.replaceAll("[]", "").split(".").at(-1);
  const isId = isIdField(field?.replace(/s$/, ""));
  const isSerial = isId || /(^|_)(at|seq|sequence|number|timestamp)$|(At|Seq|Number)$/.test(field ?? "");
  const distinct: Measure = (values) => `${values.length} ${new Set(values).size}`;
  // Calls that overlap may draw from one counter by turns, and so get numbers that neither order gives.
  const renumbered: Measure = (values) =>
    `${distinct(values)} ${values.map((text) => (isSerial || /^".*\p{L}/u.test(text) ? unnumbered(text) : text)).sort()}`;
  const agrees = (by: Measure): boolean => known.every((runs) => new Set(runs.map(by)).size === 1);
  if (agrees(String)) return mintsIds ? renumbered : String;
  return [...(isId ? [distinct] : []), (values: string[]): number => values.length].find(agrees);
}

/**
 * Where an observation fits none of the ways in which things may go. A way that has been run more than once shows
 * what differs by itself, such as a fresh id or a clock: of that, only the number of values is compared. Each path
 * may follow another way, since overlapping calls need not draw ids in the order in which they finish.
 */
function deviations(observed: Json, ways: readonly (readonly Json[])[], mintsIds: boolean): Deviation[] {
  const keysIn = (run: Json): Set<string> => new Set(Array.from(keysOf(run), ([key]) => unnumbered(key)));
  const stableKeys = ways.flatMap((runs) => {
    const [first = [], ...later] = runs.map(keysIn);
    return [...first].filter((key) => later.every((keys) => keys.has(key)));
  });
  const keys = new Set(stableKeys);
  const found = factsOf(observed, keys);
  const expected = ways.map((runs) => runs.map((run) => factsOf(run, keys)));
  const paths = new Set([found, ...expected.flat()].flatMap((facts) => [...facts.keys()]));
  const listed = (list: string[]): string =>
    list.length > 0 ? show(list.map((text) => JSON.parse(text))) : "nothing";
  return [...paths].flatMap((path) => {
    const values = found.get(path) ?? [];
    const known = expected.map((runs) => runs.map((facts) => facts.get(path) ?? []));
    const measure = measureOf(path, known, mintsIds);
    if (!measure || known.flat().some((list) => measure(list) === measure(values))) return [];
    const wanted = [...new Set(known.map(([list = []]) => listed(list)))].join(" or ");
    return { path, text: `${path} has ${listed(values)}, and should have ${wanted}` };
  });
}

/** A coarse clock or a roll of dice may stand still by chance, but hardly this many times in a row. */
const CONFIRMATIONS = 8;

/** The first deviation that `observe` shows every time, however often the `ways` are run again. */
export async function lastingDeviation(
  ways: readonly (() => Promise<Json>)[],
  observe: () => Promise<Json>,
  mintsIds = false,
): Promise<string | undefined> {
  const runs = ways.map((): Json[] => []);
  const runWays = async (): Promise<void> => {
    for (const [index, way] of ways.entries()) runs[index]?.push(await way());
  };
  const observations: Json[] = [];
  const lasting = (): Deviation | undefined =>
    observations
      .map((observed) => deviations(observed, runs, mintsIds))
      .reduce((kept, next) => kept.filter(({ path }) => next.some((one) => one.path === path)))[0];
  do {
    await runWays();
    observations.push(await observe());
  } while (lasting() && observations.length < CONFIRMATIONS);
  return lasting()?.text;
}
