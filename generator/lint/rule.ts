import type { Origin } from "../../runtime/core/schema.js";
import type { Severity } from "../diagnostics/diagnostic.js";
import type { Field, Fix, Prose, Tool, ToolSet } from "./model.js";

/** One kind of fault. A module under `lint.modules` in toolc.yaml exports one, or a list, as its default. */
export interface Rule {
  /** In kebab case, with or without a prefix such as `acme/`. Never renamed or reused. */
  name: string;
  /** Default: a warning. */
  severity?: Severity;
  /** House style, which is off unless this preset is chosen or toolc.yaml names the rule. */
  preset?: "strict";
  /** Why the fault matters. `--explain` and the catalogue show it. */
  reason: string;
  /** YAML for `--explain`: some fields, the telling keys of contracts with `---` between them, or a tool list. */
  wrong?: string;
  right?: string;
  /** What `--fix` does. */
  fix?: string;
  /** Its findings are about all the tools together. */
  ofSet?: true;
  /** Finds the faults in a project or a list. It is given every tool, whichever paths are linted. */
  check(set: ToolSet): Hit[];
  /**
   * Makes one finding of a tool's hits or, with `ofSet`, of all. Each is first judged alone by the settings, the
   * comments and the baseline.
   */
  sumUp?(hits: Hit[]): Pick<Fault, "message" | "remedy">;
}

/** Where a fault is shown. */
export interface Spot {
  /** From `tool.places`. */
  at: Origin;
  /** Points at the key of the place, not at its value. */
  onKey?: true;
  /** The words in the text at `at` that the finding is about. */
  words?: string;
}

export interface Fault extends Spot {
  /** What is wrong, in whole sentences. */
  message: string;
  /** What to do about it. */
  remedy: string;
  /** A warning, even from a rule whose findings are errors. */
  unsure?: true;
  fix?: Fix;
  /** The path of the field that it is about, by which a baseline knows it. Default: the one around `at`. */
  field?: string;
  /** Only faults of one kind are summed up together. */
  kind?: string;
}

export interface Hit extends Fault {
  tool: Tool;
  /** The second tool of a pair. */
  other?: Tool;
}

type Faults = Fault | Fault[] | undefined;

/** A rule's `check`, from a function that returns the faults of one tool. */
export function eachTool(check: (tool: Tool, set: ToolSet) => Faults): Rule["check"] {
  return (set) =>
    set.tools.flatMap((tool) => [check(tool, set) ?? []].flat().map((fault) => ({ ...fault, tool })));
}

/** The same for each field of each tool's input, at any depth. */
export function eachField(check: (field: Field, set: ToolSet) => Faults): Rule["check"] {
  return eachTool((tool, set) =>
    tool.fields.flatMap((field) =>
      [check(field, set) ?? []].flat().map((fault) => ({ ...fault, field: field.path })),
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

/** For a fault in some words of a text. */
export function onWords(prose: Prose, words: string): Spot {
  return { at: prose.at(), words };
}

/** For what a description fails to say. */
export function onDescription(field: Field): Spot {
  return field.description.text ? onWords(field.description, field.description.text) : onName(field);
}
