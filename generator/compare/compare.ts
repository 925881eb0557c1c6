import type { Json, Place } from "../../runtime/core/json.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import { applyDefaults } from "../../runtime/values/defaults.js";
import { isWithin, type PathStep, startsWithPath } from "../../runtime/values/path.js";
import { findProblems, type Problem } from "../../runtime/values/problems.js";
import { dropUndeclared } from "../../runtime/values/prune.js";
import { seededRandom } from "../../runtime/values/random.js";
import { sampleValue } from "../../runtime/values/sample.js";
import { objectsAt, schemasAt } from "../../runtime/values/schema-path.js";
import { propertyOf } from "../../runtime/values/schema-tree.js";
import { applyShim, PlaceTaken } from "../../runtime/values/shim.js";
import { type Operation, type Passage, pathAfter } from "../../runtime/values/shim-plan.js";
import type { Validator } from "../../runtime/values/validator.js";
import { beforeDefaults } from "./before-defaults.js";
import { unlessGivenUp, validating } from "./give-up.js";
import { holds } from "./holds.js";
import { excuse, excuseUndeclared, pullBack } from "./pull-back.js";
import { somewhereAt } from "./rewrite.js";
import { findValue } from "./search.js";
import { shrink } from "./shrink.js";
import { all, not, some, type Term, withTerms } from "./terms.js";
import { Translator, type Waiver } from "./translate.js";

/** A valid value of the source that does not arrive, as the real validators and the real shim have confirmed. */
export type Refusal = { witness: Json } & ({ problem: Problem } | { blocked: PlaceTaken });

type Comparison =
  | { verdict: "yes" }
  /** One for each field that refuses something. */
  | { verdict: "no"; refusals: Refusal[] }
  /** `fields`: those at the top of the target that are in doubt, where that can be told. */
  | { verdict: "undecided"; fields: string[] };

/** These say nothing of a value's parts, which may have faults of their own. */
const ABOUT_THE_WHOLE = new Set([
  "rule",
  "minItems",
  "maxItems",
  "uniqueItems",
  "minProperties",
  "maxProperties",
]);
const MAX_REFUSALS = 20;
/** Random values are the last resort, for what the search can neither build nor rule out. */
const SAMPLES = 300;

/**
 * Whether the target accepts every value that the source does. With `shim`, an input first gets the source's
 * defaults, and then the operations are run. An output loses the keys that the target does not declare.
 */
export function compare(passage: Passage, shim?: readonly Operation[]): Comparison {
  return withTerms(() =>
    unlessGivenUp(() => new Comparer(passage, shim).run(), { verdict: "undecided", fields: [] }),
  );
}

class Comparer {
  readonly #passage: Passage;
  readonly #operations: readonly Operation[];
  readonly #fillsDefaults: boolean;
  readonly #source: Translator;
  #target: Translator;
  /** Each takes out of the target something that is meant or has been reported. */
  readonly #allowances: ((accepted: Term) => Term)[] = [];
  readonly #waivers: Waiver[] = [];
  /** Where a problem is no news: it is meant, or has been reported. */
  readonly #excused: PathStep[][] = [];
  /** Where the value is left to the user's function. */
  readonly #converted: PathStep[][] = [];
  readonly #refusals: Refusal[] = [];

  constructor(passage: Passage, shim: readonly Operation[] | undefined) {
    this.#passage = passage;
    this.#operations = shim ?? [];
    this.#fillsDefaults = shim !== undefined && passage.side === "input";
    this.#source = new Translator(passage.source);
    this.#target = new Translator(passage.target, passage.side === "output");
  }

  get #accepted(): Term {
    return this.#allowances.reduce(
      (term, allow) => allow(term),
      this.#target.term(this.#passage.target.root),
    );
  }

  run(): Comparison {
    const pathsOf = (kind: Operation["do"]): PathStep[][] =>
      this.#operations.flatMap((one, index) =>
        one.do === kind ? [pathAfter(one.path, this.#operations.slice(index + 1))] : [],
      );
    const converted = this.#converted;
    converted.push(...pathsOf("convert"));
    this.#excused.push(...pathsOf("narrow"));
    for (const path of pathsOf("narrow")) {
      if (!converted.some((other) => startsWithPath(path, other) || startsWithPath(other, path)))
        this.#excuseBranches(path);
    }

    let doubts: string[] | undefined;
    while (!doubts && this.#refusals.length < MAX_REFUSALS) {
      const outcome = this.#attempt(this.#accepted);
      if (outcome === "none" || this.#refusals.some((refusal) => "blocked" in refusal)) break;
      if (outcome === "unknown") doubts = this.#lookCloser();
    }
    if (this.#refusals.length > 0) return { verdict: "no", refusals: this.#refusals };
    return doubts ? { verdict: "undecided", fields: doubts } : { verdict: "yes" };
  }

  /** The values of the source that may not end up in a term. */
  #missing(accepted: Term): Term {
    const { root } = this.#passage.source;
    const shimmed = this.#operations.reduceRight(pullBack, accepted);
    const arriving = this.#fillsDefaults ? beforeDefaults(this.#source)(shimmed, false) : shimmed;
    return all([this.#source.term(root), not(arriving)]);
  }

  #attempt(accepted: Term): "reported" | "none" | "unknown" {
    const missing = this.#missing(accepted);
    const answer = findValue(missing);
    if (typeof answer === "string") return answer;
    return this.#report(answer.value, missing) ? "reported" : "unknown";
  }

  /** One hard field must not hide a plain break in another. Answers the fields that stay in doubt. */
  #lookCloser(): string[] {
    const { source, target } = this.#passage;
    const names = [
      ...new Set(objectsAt(target, []).flatMap(({ properties }) => properties.map(({ name }) => name))),
    ];
    const without = (keys: string[]): Term =>
      keys.reduce((term, key) => excuse(term, [{ key }]), this.#accepted);
    // By halves, since most fields are not in doubt.
    const doubtsAmong = (keys: string[]): string[] => {
      const alone = excuseUndeclared(without(names.filter((name) => !keys.includes(name))), []);
      if (this.#attempt(alone) === "none") return [];
      const half = keys.length >> 1;
      return half === 0 ? keys : [...doubtsAmong(keys.slice(0, half)), ...doubtsAmong(keys.slice(half))];
    };
    const doubts = this.#attempt(without(names)) === "unknown" ? [] : doubtsAmong(names);

    const random = seededRandom(1);
    const missing = this.#missing(this.#accepted);
    for (let count = 0; count < SAMPLES && this.#refusals.length === 0; count++) {
      const draw = (validator: Validator): Json | undefined =>
        sampleValue(validator, random, count % 2 === 0 ? "full" : "random");
      const value = unlessGivenUp(() => validating(source, undefined, draw), undefined);
      if (value === undefined) break;
      this.#report(value, missing);
    }
    return doubts;
  }

  /** Answers whether the value is a witness to anything new. */
  #report(candidate: Json, missing: Term): boolean {
    const shows = (value: Json): boolean =>
      unlessGivenUp(() => holds(missing, value) && this.#refusalsOf(value).length > 0, false);
    if (!shows(candidate)) return false;
    for (const refusal of this.#refusalsOf(shrink(candidate, shows))) {
      if ("problem" in refusal && !this.#isNews(refusal.problem)) continue;
      this.#refusals.push(refusal);
      if ("problem" in refusal) this.#setAside(refusal.problem);
    }
    return true;
  }

  #refusalsOf(witness: Json): Refusal[] {
    const { source, target, side } = this.#passage;
    const start = validating(source, witness, (validator) => {
      if (!validator.accepts(witness)) return undefined;
      return this.#fillsDefaults ? applyDefaults(validator, witness) : witness;
    });
    if (start === undefined) return [];
    try {
      const shimmed = applyShim(this.#operations, start, (_, value) => value);
      const problems = validating(target, shimmed, (validator) =>
        findProblems(validator, side === "output" ? dropUndeclared(validator, shimmed) : shimmed),
      );
      return problems.filter((problem) => this.#isNews(problem)).map((problem) => ({ witness, problem }));
    } catch (error) {
      if (!(error instanceof PlaceTaken)) throw error;
      return this.#refusals.some((refusal) => "blocked" in refusal) ? [] : [{ witness, blocked: error }];
    }
  }

  /** In a recursive schema, the same fault shows again at every depth. */
  #isNews({ place, schema, keyword, rule }: Problem): boolean {
    const isSame = ({ problem }: { problem: Problem }): boolean =>
      problem.schema === schema &&
      problem.keyword === keyword &&
      problem.rule === rule &&
      problem.place.at(-1) === place.at(-1);
    // A function cannot make its own field appear or go.
    const valuePlace = ["required", "additionalProperties"].includes(keyword) ? place.slice(0, -1) : place;
    return (
      !this.#converted.some((path) => isWithin(valuePlace, path)) &&
      !this.#excused.some((path) => isWithin(place, path)) &&
      !this.#refusals.some((refusal) => "problem" in refusal && isSame(refusal))
    );
  }

  #setAside(problem: Problem): void {
    const { target, side } = this.#passage;
    const path = pathOfPlace(this.#passage, problem.place);
    if (problem.keyword === "additionalProperties" && path.at(-1) === "values") {
      this.#allowances.push((term) => excuseUndeclared(term, path.slice(0, -1)));
    } else if (ABOUT_THE_WHOLE.has(problem.keyword)) {
      this.#waivers.push(problem);
      this.#target = new Translator(target, side === "output", [...this.#waivers]);
    } else {
      this.#allowances.push((term) => excuse(term, path));
      this.#excused.push(path);
      this.#excuseBranches(path);
    }
  }

  /** A field may be what chooses a branch. If its value fits none, the branch's other fields are no fault. */
  #excuseBranches(path: PathStep[]): void {
    const { source, target } = this.#passage;
    if ([source, target].every((document) => objectsAt(document, path.slice(0, -1)).length < 2)) return;
    const allowed = some(schemasAt(target, path).map(this.#target.term));
    this.#allowances.push((term) => some([term, somewhereAt(path, not(allowed))]));
  }
}

/** The path of a place: a key that neither schema declares is one of a map's. */
export function pathOfPlace({ source, target }: Passage, place: Place): PathStep[] {
  const path: PathStep[] = [];
  const declares = (document: SchemaDocument, key: string): boolean =>
    objectsAt(document, path).some((form) => propertyOf(form, key));
  for (const key of place) {
    if (typeof key === "number") path.push("items");
    else path.push(declares(target, key) || declares(source, key) ? { key } : "values");
  }
  return path;
}
