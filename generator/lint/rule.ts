import type { Origin } from "../../runtime/core/schema.js";
import type { Severity } from "../diagnostics/diagnostic.js";
import type { Field, Fix, Prose, Tool, ToolSet } from "./model.js";

export interface Rule {
  /** Never renamed or reused. */
  name: string;
  /** Default: a warning. */
  severity?: Severity;
  /** House style, which is off unless this preset is chosen. */
  preset?: "strict";
  reason: string;
  /**
   * YAML from which the rule's test and docs come: some fields, the telling keys of contracts with `---`
   * between them, or a tool list.
   */
  wrong: string;
  right: string;
  /** What `--fix` does. */
  fix?: string;
  /** Set where a tool list gets one line for all its tools: `fault` completes "3 tools ...". */
  summed?: { fault: string; remedy: string };
  /** Its findings are about all the tools together. */
  ofSet?: true;
  check(set: ToolSet): Hit[];
}

interface Spot {
  at: Origin;
  onKey?: true;
  /** The words in the text at `at` that the finding is about. */
  words?: string;
}

export interface Fault extends Spot {
  message: string;
  remedy: string;
  /** A warning, even from a rule whose findings are errors. */
  unsure?: true;
  /** Advice for a contract, which a list's summary leaves out. */
  minor?: boolean;
  fix?: Fix;
  /** The name of the field, which may differ between the uses of one shared schema. */
  field?: string;
}

export interface Hit extends Fault {
  tool: Tool;
  /** The second tool of a pair. */
  other?: Tool;
}

type Faults = Fault | Fault[] | undefined;

export function eachTool(check: (tool: Tool, set: ToolSet) => Faults): Rule["check"] {
  return (set) =>
    set.tools.flatMap((tool) => [check(tool, set) ?? []].flat().map((fault) => ({ ...fault, tool })));
}

export function eachField(check: (field: Field, set: ToolSet) => Faults): Rule["check"] {
  return eachTool((tool, set) =>
    tool.fields.flatMap((field) =>
      [check(field, set) ?? []].flat().map((fault) => ({ ...fault, field: field.name })),
    ),
  );
}

/** Works something out once for each tool or set that it is asked about. */
export function onceFor<Key extends object, Fact>(work: (key: Key) => Fact): (key: Key) => Fact {
  const known = new WeakMap<Key, Fact>();
  return (key) => {
    if (!known.has(key)) known.set(key, work(key));
    return known.get(key) as Fact;
  };
}

/** Works something out once for all the fields of an object, so that asking for each of them stays linear. */
export function amongSiblings<Fact>(work: (siblings: Field[]) => Fact): (field: Field) => Fact {
  const factOf = onceFor(work);
  return ({ siblings }) => factOf(siblings);
}

/** For a fault in a field's name, or in how it is used. */
export function onName({ tool, schema }: Field): Spot {
  return { at: tool.places.use(schema), onKey: true };
}

/** For a fault in a field's schema, which other fields may share. */
export function onDefinition({ tool, schema }: Field): Spot {
  return { at: tool.places.definition(schema), onKey: true };
}

export function onWords(prose: Prose, words: string): Spot {
  return { at: prose.at(), words };
}

/** For what a description fails to say. */
export function onDescription(field: Field): Spot {
  return field.description.text ? onWords(field.description, field.description.text) : onName(field);
}
