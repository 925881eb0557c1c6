import type { Change } from "../../runtime/core/contract.js";
import type { Json } from "../../runtime/core/json.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import { nearest } from "../../runtime/values/nearest.js";
import { formatPath, startsWithPath } from "../../runtime/values/path.js";
import { formsAtPath } from "../../runtime/values/schema-path.js";
import { enumOf } from "../../runtime/values/schema-tree.js";
import { type Operation, type Passage, planShim } from "../../runtime/values/shim-plan.js";
import { touchedKey } from "../breaking/check-key.js";
import { compare, pathOfPlace } from "../compare/compare.js";
import { type Field, fieldsOf, mayStayAbsent } from "../compare/fields.js";
import { shapeAfter } from "../compare/shapes.js";
import type { Contract } from "../ir/contract.js";
import { guessRename, holderOf, wordsOf } from "./guess-rename.js";

type Side = Change["in"];

/** The steps that the difference between two versions suggests, to follow those that `newer` has. */
export function proposeChanges(older: Contract, newer: Contract): Change[] {
  return (["input", "output"] as const).flatMap((side) => new Proposer(older, newer, side).run());
}

class Proposer {
  readonly #proposed: Change[] = [];

  constructor(
    readonly older: Contract,
    readonly newer: Contract,
    readonly side: Side,
  ) {}

  run(): Change[] {
    const { side } = this;
    const target = this.newer[side];
    if (!this.older[side] || !target) return [];
    const fields = fieldsOf(target);

    for (const _ of fields) {
      const guess = guessRename(...this.#difference(fields));
      if (!guess) break;
      const [from, to] = guess;
      this.#add({ in: side, step: "rename", from: from.name, to: to.name });
      // `amount` to `amount_cents` is most likely a new unit, which no schema shows.
      const isReworded =
        from.schema.description !== to.schema.description && wordsOf(from).join() !== wordsOf(to).join();
      if (isReworded && from.schema.kind === "number")
        this.#add({ in: side, step: "convert", field: to.name });
    }
    const [removed, added] = this.#difference(fields);
    for (const { name } of outermost(removed)) this.#add({ in: side, step: "drop", field: name });
    const shape = this.#shape();
    for (const { name, path } of fields)
      this.#respell(
        name,
        [shape, target].map((document) => membersAt(document, path)),
      );
    if (side === "output") return this.#proposed;

    const old = new Map(fieldsOf(shape).map((field) => [field.name, field]));
    const fresh = outermost(added);
    for (const field of fields) {
      const value = this.#valueFor(field, fresh.includes(field), old.get(field.name));
      if (value !== undefined) this.#add({ in: side, step: "set", field: field.name, value });
    }
    this.#excuseTheRest();
    return this.#proposed;
  }

  /** A step that `generate` would refuse because of the key is no help. */
  #add(change: Change): void {
    const operations = this.#plan([change]);
    const last = this.newer.changes.length + this.#proposed.length;
    const index = operations.findIndex((operation) => operation.change === last && !operation.implied);
    const isRepeat = this.#all().some((other) => JSON.stringify(other) === JSON.stringify(change));
    if (!isRepeat && (this.side === "output" || !touchedKey(this.older, this.newer, operations, index)))
      this.#proposed.push(change);
  }

  #all(): Change[] {
    return [...this.newer.changes, ...this.#proposed];
  }

  /** As if they were an input's, so that outputs too are seen from old to new. */
  #plan(more: Change[] = []): Operation[] {
    const changes = [...this.#all(), ...more].map(
      (change): Change => ({ ...change, in: change.in === this.side ? "input" : "output" }),
    );
    return planShim(changes, this.#passage());
  }

  #passage(): Passage {
    const [source, target] = [this.older[this.side], this.newer[this.side]] as [
      SchemaDocument,
      SchemaDocument,
    ];
    return { side: "input", source, target };
  }

  /** The old schema after the steps so far. */
  #shape(): SchemaDocument {
    return shapeAfter(this.#passage().source, this.#plan());
  }

  #difference(fields: Field[]): [removed: Field[], added: Field[]] {
    const old = fieldsOf(this.#shape());
    const lacking = (some: Field[], others: Field[]): Field[] => {
      const names = new Set(others.map(({ name }) => name));
      // Below a value that is free-form on the other side, nothing is known to be missing.
      const free = others
        .filter(({ schema }) => schema.kind === "any")
        .map(({ path }) => (path.at(-1) === "values" ? undefined : path));
      const isFree = ({ path }: Field): boolean => free.some((outer) => outer && startsWithPath(path, outer));
      const distinct = [...new Map(some.map((field) => [field.name, field])).values()];
      return distinct.filter(
        (field) =>
          typeof field.path.at(-1) === "object" &&
          !names.has(field.name) &&
          !isFree(field) &&
          names.has(holderOf(field)),
      );
    };
    return [lacking(old, fields), lacking(fields, old)];
  }

  #respell(field: string, [before = [], after = []]: Json[][]): void {
    const gone = before.filter((member) => !after.includes(member));
    const come = after.filter((member) => !before.includes(member));
    const values = gone.flatMap((from) => {
      const near = nearest(String(from), come.map(String));
      const to =
        gone.length === 1 && come.length === 1 ? come[0] : come.find((member) => String(member) === near);
      return to === undefined ? [] : { from, to };
    });
    if (values.length > 0) this.#add({ in: this.side, step: "map", field, values });
  }

  /** What an old call that lacks a required field meant, where the schema leaves no choice. */
  #valueFor({ required, schema, path }: Field, isNew: boolean, old: Field | undefined): Json | undefined {
    if (!required || path.length === 0 || !(isNew || (old && mayStayAbsent(old)))) return undefined;
    const members = enumOf(schema);
    return schema.default !== undefined ? schema.default : members?.length === 1 ? members[0] : undefined;
  }

  /** A field that every old call lacks is left for the author: `narrow` would refuse them all. */
  #excuseTheRest(): void {
    const passage = this.#passage();
    const comparison = compare(passage, this.#plan());
    const known = new Set(fieldsOf(this.#shape()).map(({ name }) => name));
    for (const refusal of comparison.verdict === "no" ? comparison.refusals : []) {
      if (!("problem" in refusal)) continue;
      const { keyword, place } = refusal.problem;
      const field = formatPath(pathOfPlace(passage, place));
      if (known.has(field) && field !== ".")
        this.#add({ in: "input", step: keyword === "type" ? "convert" : "narrow", field });
    }
  }
}

function outermost(fields: Field[]): Field[] {
  return fields.filter(
    (field) => !fields.some((other) => other !== field && startsWithPath(field.path, other.path)),
  );
}

function membersAt(document: SchemaDocument, path: Field["path"]): Json[] {
  return formsAtPath(document, path)
    .flatMap((form) => enumOf(form) ?? [])
    .filter((member) => member !== null);
}
