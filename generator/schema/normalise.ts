import type { Json } from "../../runtime/core/json.js";
import type { Origin, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error, hasErrors, warning } from "../diagnostics/finding.js";
import { membersOf, typesOf } from "./build-scalar.js";
import { Builder } from "./builder.js";
import { checkHeaders } from "./check-headers.js";
import { checkValue, plainlyFits, type ValueRole } from "./check-values.js";
import { finish } from "./finish.js";
import { LimitExceeded } from "./limits.js";
import { type Raw, valuesOf } from "./raw.js";
import { Reader, type ReadFile } from "./reader.js";

export interface SchemaSource {
  origin: Origin;
  /** An input is an object. `standard` is plain JSON Schema: no object is closed unless it says so. */
  role: "input" | "output" | "standard";
  read: ReadFile;
}

export interface Normalised {
  /** Where there are errors, this leaves out what they are about. */
  document: SchemaDocument;
  findings: Finding[];
}

/** Reads a JSON Schema into the normal form, and reports every mistake in it. */
export function normalise({ origin, role, read }: SchemaSource): Normalised {
  const findings: Finding[] = [];
  const reader = new Reader(origin, read, findings);
  const builder = new Builder(origin, reader, findings, role !== "standard");
  try {
    const raw = reader.root();
    const root = builder.build(
      [raw],
      role === "input" ? { inRule: false, type: "object", isArguments: true } : { inRule: false },
    );
    if (root.kind === "never" && role !== "standard" && !hasErrors(findings))
      findings.push(unsatisfiable(raw, role));
    // Bounds the schema before any part of it is compiled to check a value.
    const document = finish(root, builder.definitions, origin);
    findings.push(...lostSafeguards(builder));
    if (role === "input" && valuesOf([...builder.shaping], "x-mcp-header").length > 0)
      findings.push(...checkHeaders(document, origin));
    if (root.kind !== "never") findings.push(...contradictoryMerges(builder));
    const dropped = checkDefaults(builder, origin);
    checkListedValues(builder, origin);
    return {
      document: dropped ? finish(root, builder.definitions, origin) : document,
      findings: distinct(findings),
    };
  } catch (cause) {
    if (!(cause instanceof LimitExceeded)) throw cause;
    return {
      document: { root: { kind: "any", check: 0 } },
      findings: [...distinct(findings), cause.finding],
    };
  }
}

function unsatisfiable({ origin, keywords }: Raw, role: string): Finding {
  if (role === "input" && keywords.type && ![keywords.type].flat().includes("object")) {
    const remedy = "Write type: object, and make this value one of its properties.";
    return error("input-not-object", below(origin, "type"), "A tool's input must be an object.", remedy);
  }
  const remedy = "Look for a required property whose types, enums or allOf members contradict each other.";
  return error(
    "unsatisfiable-schema",
    origin,
    `No ${role === "input" ? "object" : "value"} fits this schema.`,
    remedy,
  );
}

/** A rule only says yes or no, so a safeguard that is written nowhere else would do nothing. */
function lostSafeguards({ inRules, shaping, conditional }: Builder): Finding[] {
  const lost = [...inRules].filter((raw) => !shaping.has(raw) && !conditional.has(raw));
  return lost.flatMap(({ keywords, origin }) =>
    (["x-choices", "x-from", "x-mcp-header", "x-sensitive"] as const)
      .filter((name) => keywords[name])
      .map((name) =>
        error(
          "invalid-keyword",
          below(origin, name),
          `${name} has no effect inside a rule such as contains, not or if.`,
          "Move it to the property or the items themselves.",
        ),
      ),
  );
}

/** An optional field whose parts share no value would otherwise vanish from the tool without a word. */
function contradictoryMerges({ shaping, reader }: Builder): Finding[] {
  const fitsNothing = (parts: Raw[]): boolean => typesOf(parts, membersOf(parts)).length === 0;
  return [...shaping].flatMap((raw) => {
    const members = [raw.target ?? [], raw.keywords.allOf ?? []].flat();
    if (members.length === 0 || !fitsNothing(reader.parts([raw]))) return [];
    // The fault is reported where it first arises.
    if (fitsNothing([raw]) || members.some((member) => fitsNothing(reader.parts([member])))) return [];
    const message = "No value fits: the schemas that are merged here share no type or enum member.";
    return warning(
      "unsatisfiable-schema",
      below(raw.origin, raw.target ? "$ref" : "allOf"),
      message,
      "A value must fit all of them. For a choice, write anyOf.",
    );
  });
}

type Check = (value: Json, at: Origin, what: ValueRole) => Finding[];

function checkFor(builder: Builder, top: Origin, schema: Schema): Check {
  let document: SchemaDocument | undefined;
  return (value, at, what) => {
    if (plainlyFits(schema, value)) return [];
    document ??= finish(schema, builder.definitions, top);
    return checkValue(document, value, at, what);
  };
}

/**
 * A default that is pushed into a union's branches need fit only one of them, and is dropped from the others.
 * Answers whether any was dropped.
 */
function checkDefaults(builder: Builder, top: Origin): boolean {
  let dropped = false;
  for (const [{ keywords, origin }, nodes] of builder.defaults) {
    const at = below(origin, "default");
    const verdicts = nodes.map((node) =>
      checkFor(builder, top, node)(keywords.default as Json, at, "default"),
    );
    if (verdicts.every((faults) => faults.length > 0)) builder.findings.push(...(verdicts[0] ?? []));
    for (const node of nodes.filter((_, index) => verdicts[index]?.length)) {
      delete node.default;
      dropped = true;
    }
  }
  return dropped;
}

/** Enum members and examples must fit the schema that lists them, whatever it is merged with elsewhere. */
function checkListedValues(builder: Builder, top: Origin): void {
  for (const raw of [...builder.shaping]) {
    const { enum: members = [], examples = [], ...others } = raw.keywords;
    // Nothing is closed here, since the schema may be only one member of an allOf.
    const judge = (by: Raw, values: Json[], keyword: string, what: ValueRole): void => {
      const check = checkFor(builder, top, builder.build([by], { inRule: true }));
      for (const [index, value] of values.entries()) {
        builder.findings.push(...check(value, below(raw.origin, keyword, index), what));
      }
    };
    if (members.length > 0)
      judge({ ...raw, id: -1 - raw.id, keywords: others }, members, "enum", "enum member");
    if (examples.length > 0) judge(raw, examples, "examples", "example");
  }
}

/** A schema that is merged into several others shows its mistakes in each. */
function distinct(findings: Finding[]): Finding[] {
  const keyOf = ({ code, at, message }: Finding): string => [code, at.file, at.pointer, message].join("\n");
  return [...new Map(findings.map((finding) => [keyOf(finding), finding])).values()];
}
