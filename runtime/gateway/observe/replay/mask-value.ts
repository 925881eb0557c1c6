import type { ArgumentForm } from "../../../arguments/form.js";
import { placeAfter } from "../../../arguments/renames.js";
import { sensitivityAt, variantsAt } from "../../../arguments/sensitivity.js";
import { type Json, type JsonObject, type Place, setOwn } from "../../../core/json.js";
import type { Schema } from "../../../core/schema.js";
import { propertyOf, rulesOf } from "../../../values/schema-tree.js";
import { ScalarMasks } from "./mask-scalar.js";

/** An input in the contract's form, valid or not, with each scalar and each undeclared key masked. */
export function maskValue(form: ArgumentForm, value: Json): Json {
  return new Site(form, []).mask(value);
}

/** The places in an input that the same schemas speak of, in the version called and in later ones. */
class Site {
  readonly #form: ArgumentForm;
  readonly #place: Place;
  readonly #schemas: Schema[];
  readonly #values: ScalarMasks;
  readonly #keys: ScalarMasks;
  readonly #below = new Map<string | number | undefined, Site>();

  constructor(form: ArgumentForm, place: Place) {
    this.#form = form;
    this.#place = place;
    const own = variantsAt(form.version.input, place);
    let moved = place;
    const later = form.later.flatMap((version) => {
      moved = placeAfter(version, moved);
      return variantsAt(version.input, moved);
    });
    this.#schemas = [...own, ...later];
    // What stands under an undeclared key may be anything, so not even its length is kept.
    const sensitive = own.length === 0 || sensitivityAt(form, place) !== "none";
    this.#values = new ScalarMasks(this.#schemas, sensitive);
    this.#keys = new ScalarMasks(own.flatMap(keySchemas), true);
  }

  mask(value: Json): Json {
    if (value === null) return null;
    if (typeof value !== "object") return this.#values.of(value);
    if (Array.isArray(value)) {
      const prefixes = this.#schemas.map(
        (schema) => (schema.kind === "array" && schema.prefixItems?.length) || 0,
      );
      const last = Math.max(0, ...prefixes);
      return value.map((item, index) => this.#site(Math.min(index, last), index).mask(item));
    }
    const masked: JsonObject = {};
    const objects = this.#schemas.filter((schema) => schema.kind === "object");
    const byPattern = objects.some(({ patterns }) => patterns);
    for (const [key, part] of Object.entries(value)) {
      const declared = objects.some((schema) => propertyOf(schema, key));
      const site = this.#site(declared || byPattern ? key : undefined, key);
      setOwn(masked, declared ? key : String(this.#keys.of(key)), site.mask(part));
    }
    return masked;
  }

  #site(name: string | number | undefined, key: string | number): Site {
    const site = this.#below.get(name) ?? new Site(this.#form, [...this.#place, key]);
    this.#below.set(name, site);
    return site;
  }
}

/** What an object asks of its undeclared keys. */
function keySchemas(schema: Schema): Schema[] {
  if (schema.kind !== "object") return [];
  return [
    ...(schema.patterns ?? []).map(({ pattern }): Schema => ({ kind: "string", pattern })),
    ...rulesOf(schema).flatMap((rule) => {
      if (rule.rule !== "propertyNames") return [];
      return rule.schema.kind === "union" ? rule.schema.branches : [rule.schema];
    }),
  ];
}
