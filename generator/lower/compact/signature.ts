import type { Json } from "../../../runtime/core/json.js";
import type { ArraySchema, ObjectSchema, Schema, SchemaDocument } from "../../../runtime/core/schema.js";
import { enumOf, resolve } from "../../../runtime/values/schema-tree.js";
import { takeName } from "../names.js";
import { briefOf } from "./prose.js";
import { nameRepeats, type Part, type Use } from "./repeats.js";

const MIN_NAMED_LENGTH = 48;
const UNSAID_FORMATS = ["password", "binary"];

/** A type's text, in which other types, and recursive definitions by their names, are still to be written. */
type Piece = string | Use<Type> | { definition: string };

interface Type extends Part<Type> {
  id: number;
  length: number;
  pieces: Piece[];
}

/**
 * Writes parts of an input in the manner of TypeScript: every field's name, whether it is required, its type,
 * listed values, format and default. Prose, bounds and rules are left to the feedback on a call that breaks them.
 */
export class Signatures {
  readonly #document: SchemaDocument;
  readonly #types = new Map<string, Type>();
  readonly #known = new Map<Schema, Type>();

  constructor(document: SchemaDocument) {
    this.#document = document;
  }

  /** A signature for each field, and a line for each name that they use. */
  write(fields: { name: string; schema: Schema }[]): { signatures: string[]; legend: string[] } {
    const roots = fields.map(({ name, schema }) => ({ part: this.#typeOf(schema), field: name }));
    const taken = new Set<string>();
    const definitions = new Map<string, Use<Type> & { field: string }>();
    const reached = new Set(roots.map(({ part }) => part));
    for (const { pieces } of reached) {
      for (const piece of pieces) {
        if (typeof piece === "string") continue;
        if ("part" in piece) reached.add(piece.part);
        else if (!definitions.has(piece.definition)) {
          const part = this.#typeOf(resolve(this.#document, { kind: "ref", name: piece.definition }));
          const name = piece.definition.replace(/\W/g, "_").replace(/^[a-z]/, (first) => first.toUpperCase());
          definitions.set(piece.definition, { part, field: takeName(name, taken) });
          reached.add(part);
        }
      }
    }
    const names = nameRepeats([...roots, ...definitions.values()], taken);
    for (const { part, field } of definitions.values()) names.set(part, field);
    const inFull = ({ pieces }: Type): string => pieces.map(textOf).join("");
    const textOf = (piece: Piece): string => {
      if (typeof piece === "string") return piece;
      const { part } = "part" in piece ? piece : (definitions.get(piece.definition) as Use<Type>);
      return names.get(part) ?? inFull(part);
    };
    return {
      signatures: roots.map(textOf),
      legend: [...names].map(([type, name]) => `${name} = ${inFull(type)}`),
    };
  }

  #typeOf(schema: Schema): Type {
    const known = this.#known.get(schema);
    if (known) return known;
    const pieces = this.#piecesOf(schema);
    const uses = pieces.filter((piece) => typeof piece !== "string" && "part" in piece);
    const key = JSON.stringify(
      pieces.map((piece) => (typeof piece !== "string" && "part" in piece ? piece.part.id : piece)),
    );
    const length = pieces.reduce(
      (sum, piece) =>
        sum + (typeof piece === "string" ? piece.length : "part" in piece ? piece.part.length : 0),
      0,
    );
    const isWrapper =
      schema.kind !== "object" && uses.filter(({ part }) => part.pieces[0] !== "null").length === 1;
    const isWorthNaming = length >= MIN_NAMED_LENGTH && !isWrapper;
    const type = this.#types.get(key) ?? { id: this.#types.size, length, pieces, uses, isWorthNaming };
    this.#types.set(key, type);
    this.#known.set(schema, type);
    return type;
  }

  #use(schema: Schema, field?: string): Use<Type> {
    return { part: this.#typeOf(schema), field };
  }

  #piecesOf(schema: Schema): Piece[] {
    const members = enumOf(schema);
    if (members) return [members.map(literal).join("|")];
    switch (schema.kind) {
      case "ref":
        return [{ definition: schema.name }];
      case "object":
        return this.#object(schema);
      case "array":
        return this.#array(schema);
      case "union": {
        const distinct = new Map(schema.branches.map((branch) => [this.#typeOf(branch), labelOf(branch)]));
        return joined(
          [...distinct].map(([part, label]) => (label ? [{ part }, `/*${label}*/`] : [{ part }])),
          "|",
        );
      }
      case "number":
        return [schema.integer ? "integer" : "number"];
      case "string":
        return [
          schema.format && !UNSAID_FORMATS.includes(schema.format) ? `string<${schema.format}>` : "string",
        ];
      default:
        return [schema.kind];
    }
  }

  #object({ properties, patterns = [], additional }: ObjectSchema): Piece[] {
    const fields = properties.map(({ name, required, schema }): Piece[] => [
      `${/^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name)}${required ? "" : "?"}:`,
      this.#use(schema, name),
      (schema.default ?? null) === null ? "" : `=${literal(schema.default as Json)}`,
      schema.deprecated ? "/*deprecated*/" : "",
    ]);
    for (const { pattern, schema } of patterns) fields.push([`[key:/${pattern}/]:`, this.#use(schema)]);
    if (additional) fields.push(["[key:string]:", this.#use(additional)]);
    return ["{", ...joined(fields, ","), "}"];
  }

  #array({ prefixItems, items }: ArraySchema): Piece[] {
    const isChoice = items.kind === "union" || (enumOf(items)?.length ?? 0) > 1;
    const list = isChoice ? ["(", this.#use(items), ")[]"] : [this.#use(items), "[]"];
    if (!prefixItems) return list;
    const first: Piece[][] = prefixItems.map((item) => [this.#use(item)]);
    return ["[", ...joined(items.kind === "never" ? first : [...first, ["...", ...list]], ","), "]"];
  }
}

/** What a number among a union's branches stands for. Without it, a model could only guess. */
export function labelOf(branch: Schema): string | undefined {
  if (branch.kind !== "number" || branch.enum?.length !== 1) return undefined;
  return branch.title ?? (branch.description && briefOf(branch.description));
}

/** Single quotes need no escape in the JSON that carries a description. */
function literal(value: Json): string {
  const text = JSON.stringify(value);
  return typeof value === "string" && !/['\\]/.test(text) ? `'${value}'` : text;
}

function joined(lists: Piece[][], separator: string): Piece[] {
  return lists.flatMap((list, index) => (index === 0 ? list : [separator, ...list]));
}
