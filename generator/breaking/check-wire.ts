import { childOf, isObject, type Json, type Place } from "../../runtime/core/json.js";
import type { Codec, Plan } from "../../runtime/core/plan.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import { jsonEqual } from "../../runtime/values/canonical.js";
import { decode } from "../../runtime/values/decode.js";
import { listOf } from "../../runtime/values/describe.js";
import { encode } from "../../runtime/values/encode.js";
import { formatPath } from "../../runtime/values/path.js";
import { seededRandom } from "../../runtime/values/random.js";
import { samplePart } from "../../runtime/values/sample.js";
import { schemasAt } from "../../runtime/values/schema-path.js";
import { forEachSchema } from "../../runtime/values/schema-tree.js";
import { passageOf } from "../../runtime/values/shim-plan.js";
import { pathOfPlace } from "../compare/compare.js";
import type { Config } from "../config/config.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import { type Dialect, dialectFor } from "../lower/dialects.js";
import { codecOf } from "../lower/lower-tool.js";
import { wireToolName } from "../lower/names.js";
import { validatorFor } from "../schema/compile-validator.js";
import { bumpRemedy } from "./check-edit.js";

/** Half of them have every field, so that each branch of each union is very likely met. */
const SAMPLES = 24;
const MAX_DEPTH = 256;

/** Whether old values still travel as they did, for each provider that both sides compile for. */
export function checkWire(before: Contract, after: Contract, was: Config, is: Config): Finding[] {
  const changes = new Map<string, { at: Finding["at"]; providers: string[] }>();
  const oldNames = new Set<string>();
  forEachSchema(before.input, (schema) => {
    if (schema.kind === "object") for (const { name } of schema.properties) oldNames.add(name);
  });
  const known = new Map<string, Place[]>();
  const note = (what: string, at: Finding["at"], provider: string): void => {
    if (!changes.get(what)?.providers.push(provider)) changes.set(what, { at, providers: [provider] });
  };

  for (const provider of was.providers.filter((one) => is.providers.includes(one))) {
    const [oldDialect, dialect] = [was, is].map(({ rules }) => dialectFor(provider, rules[provider])) as [
      Dialect,
      Dialect,
    ];
    // A renamed tool still answers to the name that it was released under.
    if (
      wireToolName(before.name, before.version, oldDialect) !==
      wireToolName(before.name, after.version, dialect)
    )
      note("the tool's name", placeIn(after.file, "name"), provider);
    const [oldCodec, codec] = [codecOf(before, oldDialect), codecOf(after, dialect)];
    const plans = [oldCodec, codec].map((one) => plansOf(one, oldNames));
    if (plans[0] === plans[1]) continue;
    const pair = plans.join("\n");
    if (!known.has(pair)) known.set(pair, changedPlaces(before.input, oldCodec, after.input, codec));
    const passage = passageOf(before, after, "input");
    const paths = (known.get(pair) ?? []).map((place) => pathOfPlace(passage, place));
    // Each field has a finding of its own, so that accepting one accepts no other.
    for (const [name, path] of new Map(paths.map((path) => [formatPath(path), path]))) {
      const at = schemasAt(after.input, path)[0]?.origin ?? placeIn(after.file, "input");
      note(path.length === 0 ? "the input" : `\`${name}\``, at, provider);
    }
  }
  const isCompacted = (before.maxDefinitionBytes ?? after.maxDefinitionBytes) !== undefined;
  const remedy =
    bumpRemedy(after) +
    (isCompacted
      ? " Which optional parts travel as JSON text depends on `definition.maxBytes`, and on the size of the rest."
      : "");
  return [...changes].map(([what, { at, providers }]) => {
    const message =
      `In version ${after.version} of ${after.name}, ${what} now travels in another form for ${listOf(providers, "and")}, ` +
      "so calls written for the released schema would be misread.";
    return error("wire-form-changed", at, message, remedy);
  });
}

/** A codec as text, without what it says of fields that no old value can have. */
function plansOf(codec: Codec | undefined, oldNames: ReadonlySet<string>): string {
  return JSON.stringify(codec ?? {}, (key, part: Plan) => {
    if (key !== "plan" || part?.as !== "object" || part.extra || part.others) return part;
    const fields = part.fields.filter(({ name }) => oldNames.has(name));
    return fields.length > 0 ? { ...part, fields } : undefined;
  });
}

function changedPlaces(
  before: SchemaDocument,
  oldCodec: Codec | undefined,
  after: SchemaDocument,
  codec: Codec | undefined,
): Place[] {
  const found: Place[] = [];
  const [source, target] = [validatorFor(before), validatorFor(after)];
  const random = seededRandom(1);
  for (let count = 0; count < SAMPLES; count++) {
    const value = samplePart(source, before.root, random, count % 2 === 0 ? "full" : "random");
    if (value === undefined) continue;
    const sent = encode(oldCodec, source, value);
    const read = (using: Codec | undefined): Json => decode(using, sent, MAX_DEPTH).value;
    const [meant, understood] = [read(oldCodec), read(codec)];
    const lost = jsonEqual(meant, understood)
      ? differencesOf(sent, encode(codec, target, meant))
      : differencesOf(meant, understood);
    const places = lost.length > 0 ? lost : differencesOf(understood, meant);
    if (places.length > 0 && source.accepts(value) && target.accepts(value)) found.push(...places);
  }
  return found;
}

/** The places where `b` does not repeat `a`. It may have more keys, and lack those that are null in `a`. */
function differencesOf(a: Json, b: Json | undefined): Place[] {
  if (typeof a !== "object" || a === null) return a === (b ?? null) ? [] : [[]];
  if (isObject(a) ? !isObject(b) : !Array.isArray(b)) return [[]];
  const parts: [string | number, Json][] = isObject(a) ? Object.entries(a) : [...a.entries()];
  return parts.flatMap(([key, part]) => differencesOf(part, childOf(b, key)).map((inner) => [key, ...inner]));
}
