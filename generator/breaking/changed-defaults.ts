import { isObject, type Json, type JsonObject, type Place } from "../../runtime/core/json.js";
import type { ObjectSchema, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { canonicalJson } from "../../runtime/values/canonical.js";
import { holdsDefaults } from "../../runtime/values/defaults.js";
import { formatPath } from "../../runtime/values/path.js";
import { seededRandom } from "../../runtime/values/random.js";
import { sampleValue } from "../../runtime/values/sample.js";
import { propertyOf, someSchema } from "../../runtime/values/schema-tree.js";
import { walkValue } from "../../runtime/values/walk.js";
import { pathOfPlace } from "../compare/compare.js";
import { counterpartsIn, fieldsOf, isOptional } from "../compare/fields.js";
import { unlessGivenUp, validating } from "../compare/give-up.js";

interface ChangedDefault {
  name: string;
  was: string;
  is: string;
  /** The part of the new schema that is at fault. */
  schema: Schema;
}

const SAMPLES = 64;

/** The fields that an old call may leave out, and that would then be filled in another way. */
export function changedDefaults(before: SchemaDocument, after: SchemaDocument): ChangedDefault[] {
  const inAfter = counterpartsIn(after);
  const edited = fieldsOf(before)
    .filter(isOptional)
    .flatMap((old) => {
      const fields = inAfter(old).filter(isOptional);
      const [field] = fields;
      const was = defaultOf(old.schema);
      if (!field || fields.some(({ schema }) => defaultOf(schema) === was)) return [];
      return { name: old.name, was, is: defaultOf(field.schema), schema: field.schema };
    });
  if (edited.length > 0 || ![before, after].some(choosesDefaults)) return edited;
  return unlessGivenUp(() => changedByBranch(before, after), []);
}

function defaultOf(schema: Schema | undefined): string {
  return schema?.default === undefined ? "none" : canonicalJson(schema.default);
}

function choosesDefaults(document: SchemaDocument): boolean {
  return someSchema(
    document,
    document.root,
    (node) => node.kind === "union" && holdsDefaults(document, node),
  );
}

/** Where no tag tells branches apart, the first that fits gives the defaults, so only values can show a change. */
function changedByBranch(source: SchemaDocument, target: SchemaDocument): ChangedDefault[] {
  const random = seededRandom(1);
  const changes = new Map<string, ChangedDefault>();
  for (let count = 0; count < SAMPLES; count++) {
    const size = count % 4 === 0 ? "minimal" : "random";
    const value = validating(source, undefined, (validator) => sampleValue(validator, random, size));
    if (value === undefined) break;
    const now = objectsIn(target, value);
    for (const [id, { place, part, object }] of objectsIn(source, value)) {
      const other = now.get(id)?.object;
      if (!other) continue;
      for (const { name: key, schema } of object.properties) {
        const field = propertyOf(other, key)?.schema;
        const [was, is] = [defaultOf(schema), defaultOf(field)];
        if (was === is || Object.hasOwn(part, key)) continue;
        const name = formatPath(pathOfPlace({ side: "input", source, target }, [...place, key]));
        changes.set(name, { name, was, is, schema: field ?? other });
      }
    }
  }
  return [...changes.values()];
}

/** Each object in a value, by its place, with the schema that it falls to. None if the value is refused. */
function objectsIn(
  document: SchemaDocument,
  value: Json,
): Map<string, { place: Place; part: JsonObject; object: ObjectSchema }> {
  const objects: ReturnType<typeof objectsIn> = new Map();
  validating(document, value, (validator) => {
    if (!validator.accepts(value)) return;
    walkValue(validator, value, (object, part, place) => {
      if (object.kind === "object" && isObject(part))
        objects.set(JSON.stringify(place), { place: [...place], part, object });
    });
  });
  return objects;
}
