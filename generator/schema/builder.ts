import { posix } from "node:path";
import { type Json, type JsonType, jsonType, pointerKeys } from "../../runtime/core/json.js";
import type {
  Annotations,
  ArraySchema,
  ObjectSchema,
  Origin,
  Schema,
  Source,
} from "../../runtime/core/schema.js";
import { rulesOf } from "../../runtime/values/schema-tree.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error } from "../diagnostics/finding.js";
import { buildArray } from "./build-array.js";
import { buildObject } from "./build-object.js";
import { buildRules, enumRule, isPresenceRule } from "./build-rules.js";
import { buildScalar, membersOf, typesOf } from "./build-scalar.js";
import { parseSource } from "./check-keyword.js";
import { type Building, type Conjunction, conditionalParts, defined, type Setting } from "./conjunction.js";
import { KEYWORDS } from "./keywords.js";
import { LimitExceeded, MAX_BUILD_DEPTH, MAX_SCHEMA_NODES } from "./limits.js";
import { type Raw, valuesOf } from "./raw.js";
import type { Reader } from "./reader.js";

const NEVER: Schema = { kind: "never" };

/** An object or array that is being built. It gets a name if it turns out to hold itself. */
interface Unfinished {
  origin: Origin;
  isReferenced: boolean;
  name?: string;
}

/**
 * Builds nodes from sets of raw schemas. Merging is taking the union of two sets, and recursion is meeting a
 * set again while it is being built. The nodes share parts; `finish` makes a tree of them.
 */
export class Builder implements Building {
  readonly reader: Reader;
  readonly findings: Finding[];
  readonly closesObjects: boolean;
  readonly definitions = new Map<string, ObjectSchema | ArraySchema>();
  /** For each schema with a default, the nodes that it is the default of. */
  readonly defaults = new Map<Raw, Schema[]>();
  /** The schemas that say what a value is, as opposed to those inside rules. */
  readonly shaping = new Set<Raw>();
  /** The schemas inside rules, and those of them whose annotations reach a node all the same. */
  readonly inRules = new Set<Raw>();
  readonly conditional = new Set<Raw>();
  readonly #root: Origin;
  readonly #containers = new Map<string, Schema | Unfinished>();
  readonly #unfinished: Unfinished[] = [];
  readonly #names = new Set<string>();
  #work = 0;
  #depth = 0;

  constructor(root: Origin, reader: Reader, findings: Finding[], closesObjects: boolean) {
    this.#root = root;
    this.reader = reader;
    this.findings = findings;
    this.closesObjects = closesObjects;
  }

  build(raws: Raw[], setting: Setting, conditional: Raw[] = []): Schema {
    const parts = this.reader.parts(raws);
    const schema = this.#annotate(this.#expand({ parts, conditional, setting }, new Set()), parts, setting);
    if (setting.inRule) return schema;
    for (const part of this.reader.parts(conditional)) {
      const { keywords, origin } = part;
      this.conditional.add(part);
      if (keywords["x-sensitive"]) schema.sensitive = true;
      const remedy = "Move it to the property itself, or write the cases as branches of a oneOf.";
      for (const name of ["x-choices", "x-from", "x-mcp-header"] as const) {
        if (!keywords[name]) continue;
        this.findings.push(
          error("invalid-keyword", below(origin, name), `${name} cannot depend on a condition.`, remedy),
        );
      }
    }
    return schema;
  }

  #annotate(shape: Schema, parts: Raw[], setting: Setting): Schema {
    if (setting.inRule) {
      for (const part of parts) this.inRules.add(part);
      return shape;
    }
    const sources = parts.find(({ keywords }) => keywords["x-from"])?.keywords["x-from"];
    const withDefault = parts.find(({ keywords }) => keywords.default !== undefined);
    const annotations = defined<Annotations>({
      title: valuesOf(parts, "title")[0],
      description: valuesOf(parts, "description")[0],
      deprecated: valuesOf(parts, "deprecated")[0] || undefined,
      default: withDefault?.keywords.default,
      examples: valuesOf(parts, "examples")[0],
      sensitive: valuesOf(parts, "x-sensitive").includes(true) || undefined,
      from: sources === undefined ? undefined : [sources].flat().map((text) => parseSource(text) as Source),
      // Its path is filled in once the whole schema is built.
      choices: valuesOf(parts, "x-choices").includes(true) ? "." : undefined,
      header: valuesOf(parts, "x-mcp-header")[0],
      origin: parts[0]?.origin,
    });
    const schema = { ...shape, ...annotations };
    for (const part of parts) this.shaping.add(part);
    if (withDefault) this.defaults.set(withDefault, [...(this.defaults.get(withDefault) ?? []), schema]);
    return schema;
  }

  /** Pushes the conjunction into the branches of each union in turn; `decided` holds those already entered. */
  #expand(conjunction: Conjunction, decided: ReadonlySet<Raw[]>): Schema {
    const { parts, setting } = conjunction;
    if (++this.#work > MAX_SCHEMA_NODES * 2) throw new LimitExceeded("nodes", this.#root);
    if (parts.some(({ refusesAll }) => refusesAll)) return NEVER;
    for (const { keywords } of parts) {
      for (const choice of [keywords.anyOf, keywords.oneOf]) {
        if (!choice || decided.has(choice) || isPresenceRule(choice)) continue;
        const entered = new Set(decided).add(choice);
        const branches = this.#nested(() =>
          choice.map((branch) => {
            const all = this.reader.parts([branch], parts);
            return this.#annotate(
              this.#expand({ ...conjunction, parts: all }, entered),
              all.slice(parts.length),
              setting,
            );
          }),
        );
        return unionOf(branches, choice === keywords.oneOf);
      }
    }
    return this.#byType(conjunction);
  }

  #byType(whole: Conjunction): Schema {
    const { parts, setting } = whole;
    const conditional = setting.inRule ? [] : conditionalParts(this.reader, parts, whole.conditional);
    if (!setting.type && !parts.some(constrains) && !conditional.some(({ keywords }) => keywords.properties))
      return { kind: "any" };
    const members = membersOf(parts);
    const conjunction = { parts, conditional, setting };
    const types = typesOf(parts, members).filter((type) => type === (setting.type ?? type));
    const branches = types.map((type) => {
      const listed = members?.filter((member) => jsonType(member) === type);
      if (type === "object" || type === "array") return this.#container(type, conjunction, listed);
      return this.#withRules(buildScalar(type, parts, listed), type, parts);
    });
    return unionOf(branches, false);
  }

  #container(type: "object" | "array", conjunction: Conjunction, members: Json[] | undefined): Schema {
    const { parts, conditional, setting } = conjunction;
    const telling = parts.filter(constrains);
    const takesNothing = setting.isArguments && !parts.some(({ keywords }) => keywords.properties?.size);
    const ids = (raws: Raw[]): number[] => raws.map(({ id }) => id).sort((a, b) => a - b);
    const key = [
      type,
      setting.inRule,
      takesNothing || false,
      ids(telling),
      ids(conditional.filter(constrains)),
    ].join("|");
    const known = this.#containers.get(key);
    if (known && "kind" in known) return known;
    if (known) {
      known.name ??= this.#nameFor(known.origin);
      // Inlining the other definitions of a cycle would copy them once for every way round it.
      for (const between of this.#unfinished.slice(this.#unfinished.indexOf(known)))
        if (between.isReferenced) between.name ??= this.#nameFor(between.origin);
      return { kind: "ref", name: known.name };
    }

    const state: Unfinished = {
      origin: telling[0]?.origin ?? this.#root,
      isReferenced: parts.some(({ target }) => target),
    };
    this.#unfinished.push(state);
    this.#containers.set(key, state);
    const shape = this.#nested(() => (type === "object" ? buildObject : buildArray)(this, conjunction));
    let schema = this.#withRules(shape, type, parts, members);
    this.#unfinished.pop();
    if (state.name) {
      const refusing = { ...shape, rules: [{ rule: "also" as const, schema: NEVER }] };
      this.definitions.set(state.name, schema.kind === type ? schema : refusing);
      schema = { kind: "ref", name: state.name };
    } else if (!canBeMet(shape)) {
      schema = NEVER;
    }
    this.#containers.set(key, schema);
    return schema;
  }

  #withRules(shape: Schema, type: JsonType, parts: Raw[], members?: Json[]): Schema {
    if (shape.kind === "never") return shape;
    const found = this.#nested(() => [
      enumRule(members),
      ...parts.flatMap((part) => buildRules(this, part, type)),
    ]);
    if (found.includes(false)) return NEVER;
    const rules = [...rulesOf(shape), ...found.filter((rule) => typeof rule !== "boolean")];
    return rules.length > 0 ? ({ ...shape, rules } as Schema) : shape;
  }

  #nested<T>(build: () => T): T {
    if (++this.#depth > MAX_BUILD_DEPTH) throw new LimitExceeded("chain", this.#root);
    const built = build();
    this.#depth--;
    return built;
  }

  /** A definition is named for the last telling key of the place where it was written. */
  #nameFor({ file, pointer }: Origin): string {
    const keys = pointerKeys(pointer).filter((key) => !KEYWORDS.has(key) && !/^\d+$/.test(key));
    const stem =
      (keys.at(-1) ?? posix.parse(file).name).replace(/[^A-Za-z0-9]+/g, "_").replace(/^[\d_]+/, "") || "Part";
    let name = stem;
    for (let count = 2; this.#names.has(name.toLowerCase()); count++) name = `${stem}${count}`;
    this.#names.add(name.toLowerCase());
    return name;
  }
}

function constrains({ keywords }: Raw): boolean {
  if ([keywords.anyOf, keywords.oneOf].some((choice) => choice && isPresenceRule(choice))) return true;
  return Object.keys(keywords).some(
    (name) => !["note", "link"].includes(KEYWORDS.get(name)?.about as string),
  );
}

function canBeMet(shape: ObjectSchema | ArraySchema): boolean {
  if (shape.kind === "object")
    return !shape.properties.some(({ required, schema }) => required && schema.kind === "never");
  return shape.items.kind !== "never" || (shape.minItems ?? 0) <= (shape.prefixItems?.length ?? 0);
}

function unionOf(all: Schema[], exclusive: boolean): Schema {
  const branches = all.filter(({ kind }) => kind !== "never");
  if (branches.length < 2) return branches[0] ?? NEVER;
  return exclusive ? { kind: "union", branches, exclusive } : { kind: "union", branches };
}
