import type { Property, Schema, SchemaDocument } from "../../../runtime/core/schema.js";
import { alternatives, children, resolve, rulesOf, someSchema } from "../../../runtime/values/schema-tree.js";
import { mapChildren } from "../../schema/map-schema.js";
import type { Wording } from "./prose.js";
import { labelOf } from "./signature.js";

/** A smaller part would save a few bytes, at the price of the provider's own check. */
const MIN_FOLDED_FIELDS = 3;

/** The ways to make an input's definition smaller, each list with the least harmful first. */
export interface Steps {
  cuts: { schema: Schema; wording: Wording }[];
  /** The optional fields that may be shown as a signature. */
  folds: Property[];
}

interface Position {
  /** 1 at a field of the root. */
  depth: number;
  /** Every valid input has this node, or a list of them. */
  isNeeded: boolean;
  isRequired: boolean;
  /** Its prose would be the first that is said of a field of the root. */
  isHeadline: boolean;
  /** Not in a rule or a recursive definition, where a looser part could make the whole stricter. */
  mayFold: boolean;
}

/** What a node holds, itself included. */
interface Contents {
  fields: number;
  /** `x-choices` and `x-mcp-header` work only on a field that is in the schema. */
  isPinned: boolean;
}

export function stepsOf(document: SchemaDocument): Steps {
  const nodes: (Position & { schema: Schema; length: number })[] = [];
  const folds: { property: Property; depth: number; fields: number }[] = [];
  const definitions = new Map<string, Position>();
  const pinned = new Map<string, boolean>();
  const isPinned = ({ choices, header }: Schema): boolean => choices !== undefined || header !== undefined;

  const visit = (schema: Schema, at: Position): Contents => {
    const length = [schema.title, schema.description, JSON.stringify(schema.examples)].join("").length;
    if (length > 0) nodes.push({ ...at, schema, length });
    const contents = { fields: 0, isPinned: isPinned(schema) };
    const add = (child: Schema, position: Position): Contents => {
      const inner = visit(child, position);
      contents.fields += inner.fields;
      contents.isPinned ||= inner.isPinned;
      return inner;
    };
    const same = { ...at, isHeadline: at.isHeadline && !schema.description };
    const aside = { ...at, depth: at.depth + 1, isNeeded: false, isRequired: false, isHeadline: false };
    const properties = schema.kind === "object" ? schema.properties : [];
    for (const property of properties) {
      const isRequired = property.required === true;
      const position = {
        ...aside,
        isRequired,
        isNeeded: at.isNeeded && isRequired,
        isHeadline: at.depth === 0,
      };
      const { fields, isPinned } = add(property.schema, position);
      contents.fields++;
      if (at.mayFold && !isRequired && !isPinned && fields >= MIN_FOLDED_FIELDS)
        folds.push({ property, depth: aside.depth, fields });
    }
    // The fields of each form of the root are fields of the root.
    const isChoice = at.depth > 0 && schema.kind === "union" && hasSeveralObjects(document, schema);
    for (const child of children(schema).slice(properties.length))
      add(child, schema.kind === "object" ? aside : isChoice ? { ...same, isNeeded: false } : same);
    if (rulesOf(schema).length > 0) {
      const own = new Set(children(schema));
      mapChildren(schema, (child) => {
        if (!own.has(child)) visit(child, { ...aside, mayFold: false });
        return child;
      });
    }
    if (schema.kind !== "ref") return contents;
    if (!definitions.has(schema.name)) definitions.set(schema.name, { ...same, mayFold: false });
    if (!pinned.has(schema.name))
      pinned.set(schema.name, someSchema(document, resolve(document, schema), isPinned));
    return { fields: MIN_FOLDED_FIELDS, isPinned: contents.isPinned || pinned.get(schema.name) === true };
  };
  visit(document.root, { depth: 0, isNeeded: true, isRequired: true, isHeadline: false, mayFold: true });
  for (const [name, at] of definitions) visit(resolve(document, { kind: "ref", name }), at);

  nodes.sort(
    (a, b) => Number(a.isRequired) - Number(b.isRequired) || b.depth - a.depth || b.length - a.length,
  );
  const nested = nodes.filter(({ isHeadline }) => !isHeadline);
  const cut = (some: typeof nodes, wording: Wording): Steps["cuts"] =>
    some.map(({ schema }) => ({ schema, wording }));
  return {
    cuts: [
      ...cut(nested, "brief"),
      ...cut(
        nodes.filter(({ isHeadline, isRequired }) => isHeadline && !isRequired),
        "brief",
      ),
      ...cut(
        nested.filter(({ isNeeded, schema }) => !isNeeded && !labelOf(schema)),
        "none",
      ),
    ],
    folds: folds.sort((a, b) => b.depth - a.depth || b.fields - a.fields).map(({ property }) => property),
  };
}

function hasSeveralObjects(document: SchemaDocument, union: Schema): boolean {
  return alternatives(document, union).filter(({ kind }) => kind === "object").length > 1;
}
