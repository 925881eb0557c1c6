import { posix } from "node:path";
import { childOf, isObject, type Json, pointerKeys } from "../../../runtime/core/json.js";
import { groupBy } from "../../words/words.js";
import { asText } from "../as-text.js";
import type { Located } from "../tool-list.js";
import { member, members, referenceOf, textAt } from "./description.js";
import { listedValues, type Merged, type Merger, said } from "./merge.js";

/** One of the shapes that a value may take. */
export interface Branch {
  schemas: Located[];
  /** The discriminator's property, which must be sent, and its values where the branch does not say them itself. */
  tag?: { name: string; values?: Json[] };
}

/** What a description calls the schema at this place. */
export function schemaName({ at }: Located): string {
  const keys = pointerKeys(at.pointer).filter(
    (key) => !/^(\d{1,2}|schema|items|allOf|anyOf|oneOf)$/.test(key),
  );
  return keys.at(-1) ?? posix.parse(at.file).name;
}

/** A union whose branches only say which fields must be there. */
export function isPresenceRule({ value }: Located): boolean {
  return (value as Json[]).every((branch) => isObject(branch) && Object.keys(branch).join() === "required");
}

/** Reads `oneOf`, `anyOf` and discriminators. */
export class Unions {
  private readonly known = new Map<Merged, Branch[][]>();
  private heirs?: Map<Json | undefined, { heir: Located }[]>;

  constructor(private readonly merger: Merger) {}

  /** The choices of shape that a value has, each a list of branches. */
  of(merged: Merged): Branch[][] {
    const unions = this.known.get(merged) ?? this.read(merged);
    this.known.set(merged, unions);
    return unions;
  }

  /** The subtypes of a schema that has a discriminator and no union. Each includes the schema itself. */
  subtypesOf(merged: Merged): Branch[] {
    const base = merged.parts.findLast(({ value }) => value.discriminator !== undefined);
    if (!base || merged.unions.length > 0 || this.merger.merge([base]).key !== merged.key) return [];
    const all = [...this.mappingOf(base).map(({ target }) => target), ...this.heirsOf(base)];
    const heirs = [...new Map(all.map((heir) => [heir.value, heir])).values()].filter(
      (heir) => this.merger.merge([heir]).key !== merged.key,
    );
    return heirs.map((heir) => ({ schemas: [heir], tag: this.tagOf(base, heir, heir) }));
  }

  private read(merged: Merged): Branch[][] {
    const present = new Set<Json>(merged.parts.map(({ value }) => value));
    return merged.unions.flatMap(({ holder, list }) => {
      if (isPresenceRule(list)) return [];
      const branches = members(list).map(([, branch]) => ({ branch, target: this.targetOf(branch) }));
      // A subtype that includes its base has made the base's choice.
      if (branches.some(({ target }) => target && present.has(target.value))) return [];
      const own = branches.map(({ branch, target }) => ({
        schemas: [branch],
        tag: this.tagOf(holder, branch, target),
      }));
      const mixed = list.at.pointer.endsWith("/anyOf") && !member(holder, "discriminator") && this.mixed(own);
      return [mixed ? [...own, mixed] : own];
    });
  }

  /** `anyOf` lets a value have the fields of several branches, which each closed branch would refuse. */
  private mixed(branches: readonly Branch[]): Branch | undefined {
    const objects = branches
      .map(({ schemas }) => this.merger.merge(schemas))
      .filter(({ fields }) => fields.size > 0);
    const names = objects.flatMap(({ fields }) => [...fields.keys()]);
    if (objects.length < 2 || new Set(names).size < names.length) return undefined;
    const parts = objects.flatMap(({ parts }) => parts).filter(({ value }) => isObject(value.properties));
    return {
      schemas: parts.map(({ value, at }) => ({
        value: { properties: value.properties as Json, minProperties: 2 },
        at,
      })),
    };
  }

  private tagOf(holder: Located, branch: Located, target: Located | undefined): Branch["tag"] {
    // Swagger gives only the property's name.
    const name = textAt(member(holder, "discriminator"), "propertyName") || textAt(holder, "discriminator");
    if (!name) return undefined;
    const merged = this.merger.merge([branch]);
    // Pydantic leaves a discriminator that has a default out of `required`.
    const untold = merged.fields.has(name) && !merged.required.has(name) ? { name } : undefined;
    if (!target) return untold;
    const field = this.merger.merge(merged.fields.get(name) ?? []);
    const allowed = listedValues(field);
    const mapped = this.mappingOf(holder).flatMap((entry) =>
      entry.target.value === target.value ? [entry.value] : [],
    );
    const implied =
      textAt(target, "x-discriminator-value") ||
      textAt(target, "x-ms-discriminator-value") ||
      schemaName(target);
    // With no mapping, the schema's name is often not what the API takes, so it must be a listed value or a subtype's.
    const values = mapped.length > 0 ? mapped : allowed || branch === target ? [implied] : [];
    const isText = (said(field, "type") ?? "string") === "string";
    if (values.length === 0 || !isText || allowed?.length === 1) return untold;
    return !allowed || values.every((value) => allowed.includes(value)) ? { name, values } : untold;
  }

  private mappingOf(holder: Located): { value: string; target: Located }[] {
    const { description } = this.merger;
    return members(member(member(holder, "discriminator"), "mapping")).flatMap(
      ([value, { value: to, at }]) => {
        const reference = /[/#]|\.(ya?ml|json)$/.test(asText(to))
          ? asText(to)
          : `#/components/schemas/${asText(to)}`;
        const target = description.target({ value: reference, at });
        return "code" in target ? [] : [{ value, target }];
      },
    );
  }

  private heirsOf(base: Located): Located[] {
    const { root } = this.merger.description;
    this.heirs ??= groupBy(
      members(member(member(root, "components"), "schemas") ?? member(root, "definitions"))
        .filter(([, heir]) => childOf(heir.value, "allOf") !== undefined)
        .flatMap(([, heir]) => this.merger.merge([heir]).named.map((parent) => ({ heir, parent }))),
      ({ parent }) => parent.value,
    );
    return (this.heirs.get(base.value) ?? []).map(({ heir }) => heir);
  }

  private targetOf(branch: Located): Located | undefined {
    const reference = referenceOf(branch);
    const target = reference && this.merger.description.target(reference);
    return target && "value" in target ? target : undefined;
  }
}
