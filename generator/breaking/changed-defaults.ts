import { isObject, type Json, type JsonObject, type Place, partAt } from "../../runtime/core/json.js";
import type { ObjectSchema, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { canonicalJson } from "../../runtime/values/canonical.js";
import { applyDefaults, holdsDefaults } from "../../runtime/values/defaults.js";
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
  return unlessGivenUp(() => changedByValue(before, after), []);
}

function defaultOf(schema: Schema | undefined): string {
  return schema?.default === undefined ? "none" : canonicalJson(schema.default);
}

function choosesDefaults(document: SchemaDocument): boolean {
  return someSchema(
    document,
    document.root,
    (node) => node.recheck !== undefined || (node.kind === "union" && holdsDefaults(document, node)),
  );
}

/** Where the first branch that fits gives the defaults, or a rule withholds them, only values can show a change. */
function changedByValue(source: SchemaDocument, target: SchemaDocument): ChangedDefault[] {
  const random = seededRandom(1);
  const changes = new Map<string, ChangedDefault>();
  for (let count = 0; count < SAMPLES; count++) {
    const size = count % 4 === 0 ? "minimal" : "random";
    const value = validating(source, undefined, (validator) => sampleValue(validator, random, size));
    if (value === undefined) break;
    const now = objectsIn(target, value);
    for (const [id, { place, part, object, filled }] of objectsIn(source, value)) {
      const other = now.get(id);
      if (!other) continue;
      for (const { name: key, schema } of object.properties) {
        const field = propertyOf(other.object, key)?.schema;
        const [was, is] = [
          defaultOf(Object.hasOwn(filled, key) ? schema : undefined),
          defaultOf(Object.hasOwn(other.filled, key) ? field : undefined),
        ];
        if (was === is || Object.hasOwn(part, key)) continue;
        const name = formatPath(pathOfPlace({ side: "input", source, target }, [...place, key]));
        changes.set(name, { name, was, is, schema: field ?? other.object });
      }
    }
  }
  return [...changes.values()];
}

/** Each object in a value, by its place, as sent and as filled, with its schema. None if the value is refused. */
function objectsIn(
  document: SchemaDocument,
  value: Json,
): Map<string, { place: Place; part: JsonObject; filled: JsonObject; object: ObjectSchema }> {
  const objects: ReturnType<typeof objectsIn> = new Map();
  validating(document, value, (validator) => {
    if (!validator.accepts(value)) return;
    const whole = applyDefaults(validator, value);
    walkValue(validator, value, (object, part, place) => {
      if (object.kind !== "object" || !isObject(part)) return;
      const filled = partAt(whole, place) as JsonObject;
      objects.set(JSON.stringify(place), { place: [...place], part, filled, object });
    });
  });
  return objects;
}
