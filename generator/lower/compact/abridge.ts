import type { Property, Schema, SchemaDocument } from "../../../runtime/core/schema.js";
import { alternatives, children } from "../../../runtime/values/schema-tree.js";
import { defined } from "../../schema/conjunction.js";
import { mapChildren } from "../../schema/map-schema.js";
import { joinSentences } from "../lowered.js";
import { proseOf, type Wording } from "./prose.js";
import { Signatures } from "./signature.js";
import { type Steps, stepsOf } from "./steps.js";

const ANY: Schema = { kind: "any" };

/** Whether a node stands for a part that travels as JSON text. Its description has the part's signature. */
export function isFolded(schema: Schema): boolean {
  return "isFolded" in schema;
}

/** A looser and shorter input, to be shown in place of the contract's. */
export interface Abridged {
  /** It takes every value that the input takes, and its branches keep their validators' numbers. */
  document: SchemaDocument;
  /** Explains the names in its signatures. */
  legend?: string;
}

export class Abridger {
  readonly steps: Steps;
  readonly #input: SchemaDocument;
  readonly #signatures: Signatures;

  constructor(input: SchemaDocument) {
    this.#input = input;
    this.steps = stepsOf(input);
    this.#signatures = new Signatures(input);
  }

  /** The input after the first `cuts` and `folds` of its steps. Without open objects, a folded part is JSON text. */
  abridge(cuts: number, folds: number, hasOpenObjects: boolean): Abridged {
    const input = this.#input;
    const wordings = new Map<Schema, Wording>(
      this.steps.cuts.slice(0, cuts).map(({ schema, wording }) => [schema, wording]),
    );
    const folded = this.#outermost(this.steps.folds.slice(0, folds));
    const { signatures, legend } = this.#signatures.write(folded);
    const signatureOf = new Map(folded.map(({ schema }, index) => [schema, signatures[index] as string]));
    const proseAt = (schema: Schema): ReturnType<typeof proseOf> =>
      proseOf(schema, wordings.get(schema) ?? "whole");

    let loosened = 0;
    const copy = (schema: Schema): Schema => {
      const signature = signatureOf.get(schema);
      if (signature !== undefined) {
        loosened++;
        const said = firstSaid(schema, proseAt);
        const shape = hasOpenObjects ? outline(input, [schema]) : { kind: "any", isFolded: true };
        const description = joinSentences([...(said ? [said] : []), `Type: ${signature}`]);
        return {
          ...shape,
          description,
          ...defined({ deprecated: schema.deprecated, default: schema.default }),
        } as Schema;
      }
      const before = loosened;
      const { title: _, description: __, examples: ___, ...bare } = mapChildren(schema, copy);
      // A value might now fit two of the branches.
      if (bare.kind === "union" && loosened > before) delete bare.exclusive;
      return { ...bare, ...defined(proseAt(schema)) } as Schema;
    };
    const definitions = Object.entries(input.definitions ?? {}).map(([name, schema]) => [name, copy(schema)]);
    return {
      document: { root: copy(input.root), definitions: Object.fromEntries(definitions) },
      ...(legend.length > 0 && { legend: ["The types that descriptions name:", ...legend].join("\n") }),
    };
  }

  /** Those that are inside no other, in the order of the input. */
  #outermost(properties: Property[]): Property[] {
    const bySchema = new Map(properties.map((property) => [property.schema, property]));
    const search = (schema: Schema): Property | Property[] =>
      bySchema.get(schema) ?? children(schema).flatMap(search);
    return [search(this.#input.root)].flat();
  }
}

/** A field's prose may stand on its items, or on its one form beside null. */
function firstSaid(
  schema: Schema,
  proseAt: (schema: Schema) => ReturnType<typeof proseOf>,
): string | undefined {
  const [only, another] =
    schema.kind === "object" ? [] : children(schema).filter(({ kind }) => kind !== "null");
  return proseAt(schema).description || (only && !another ? firstSaid(only, proseAt) : undefined);
}

/** The bare types that these schemas take. Clients and providers go by them, as in whether to quote a value. */
function outline(document: SchemaDocument, schemas: Schema[]): Schema {
  const forms = schemas.flatMap((schema) => alternatives(document, schema));
  const kinds = new Set(forms.map(({ kind }) => kind));
  if (kinds.size === 0 || kinds.has("any")) return ANY;
  const branches = [...kinds].map((kind): Schema => {
    if (kind === "object") return { kind, properties: [], additional: ANY };
    if (kind !== "array") return { kind } as Schema;
    const items = forms.flatMap((form) => (form.kind === "array" ? children(form) : []));
    // A list may hold itself.
    const recurs = Object.values(document.definitions ?? {}).some(
      (one) => forms.includes(one) && one.kind === "array",
    );
    return { kind, items: recurs ? ANY : outline(document, items) };
  });
  return branches.length === 1 ? (branches[0] as Schema) : { kind: "union", branches };
}
