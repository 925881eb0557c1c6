import type { Principal } from "../../core/executor.js";
import { isObject, type Json, type JsonObject } from "../../core/json.js";
import type { Sandbox } from "./sandbox.js";
import { isIdField } from "./snapshot.js";

// Whose a record is, read from the state alone. A principal's id in a record may also be a mere credit, such as
// `author` or `updated_by` on something public, so only these fields count unless the contract says more.
const OWNER_FIELD =
  /^(owne[rd]|(user|principal|customer|account|tenant|org|organi[sz]ation|workspace|company|member|patient|client|employee)(?=$|[_-]?(id|name)$)|uid$)/i;
const LAST_WRITER = /^(last|updated|modified|changed|edited|set)/;
/** The fields of a principal that say who it is, as against what it may do. */
const IDENTITY_FIELD = /(^|_)id$|Id$|^(tenant|org|workspace|company|email)/;
const STRANGER = "toolc-stranger";

/** One object in the state. */
export interface Entry {
  value: JsonObject;
  /** Its `id`, its key in a map, or its first field that is named like one. */
  id: string | undefined;
  /** Whether that is from a field called `id`, which no other thing shares. */
  hasOwnId: boolean;
  /** The name of the collection that it is in. */
  table: string | undefined;
  owner: "principal" | "other" | undefined;
  /** Others of its kind are nobody's, as with seats or books: the principal holds it, but anyone may see it. */
  isHeld: boolean;
}

/** A value of the same type that stands for nobody, and grants nothing. */
function blank(value: unknown): unknown {
  if (Array.isArray(value)) return [];
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, blank(part)]));
  const blanks: Record<string, unknown> = { string: STRANGER, number: -1, boolean: false };
  return blanks[typeof value] ?? value;
}

export function identitiesOf(principal: Principal): string[] {
  return Object.entries(principal).flatMap(([key, value]) =>
    IDENTITY_FIELD.test(key) && isScalar(value) ? String(value) : [],
  );
}

/**
 * Principals whom the world does not know: one with the same roles, and one with none. A role may rightly open
 * others' records, and so may the lack of one, so only what both can reach is open to all.
 */
export function strangersTo({ stranger }: Sandbox, principal: Principal = { id: "" }): Principal[] {
  if (stranger) return [stranger];
  const blanked = (which: RegExp): Principal => ({
    ...Object.fromEntries(
      Object.entries(principal).map(([key, value]) => [key, which.test(key) ? blank(value) : value]),
    ),
    id: STRANGER,
  });
  const hasRoles = Object.keys(principal).some((key) => !IDENTITY_FIELD.test(key));
  return hasRoles ? [blanked(IDENTITY_FIELD), blanked(/./)] : [blanked(IDENTITY_FIELD)];
}

function isPublic(record: JsonObject): boolean {
  return Object.entries(record).some(
    ([key, value]) =>
      value === "public" ||
      (value === true && /public|published|shared/i.test(key)) ||
      (value === false && /private/i.test(key)),
  );
}

const isNumeric = (text: string): boolean => /^\d+$/.test(text);
const isScalar = (value: unknown): value is string | number =>
  typeof value === "string" || typeof value === "number";

/** The records of a state, and what in it is one principal's alone. */
export class Ownership {
  readonly entries: Entry[] = [];
  /** The texts that are found outside the principal's records. */
  readonly common = new Set<string>();
  readonly #identities: readonly string[];
  readonly #isGuarded: boolean;

  /** `isGuarded`: the contract says that not everyone may, so any field that names the principal makes it the owner. */
  constructor(state: Json, identities: readonly string[], isGuarded: boolean) {
    this.#identities = identities;
    this.#isGuarded = isGuarded;
    this.#collect(state, undefined, undefined, false, undefined);
    this.#inherit();
    const owned = new Set<Json>(this.owned.map(({ value }) => value));
    const gather = (part: Json): void => {
      if (typeof part !== "object" || part === null) this.common.add(String(part));
      else
        for (const [key, child] of Object.entries(part)) {
          if (owned.has(child)) continue;
          this.common.add(key);
          gather(child);
        }
    };
    gather(state);
  }

  get owned(): Entry[] {
    return this.entries.filter(({ owner }) => owner === "principal");
  }

  /** `isTheirs`: it lies under a key such as `ada` or `ada:note_1`. `hasVacancy` is of its siblings, and undefined at the root. */
  #collect(
    part: Json,
    key: string | undefined,
    table: string | undefined,
    isTheirs: boolean,
    hasVacancy: boolean | undefined,
  ): void {
    if (typeof part !== "object" || part === null) return;
    // Tables number their rows alike, so a number alone does not point to a principal.
    const isKeyedByThem =
      key?.split(/[:/|#\0 ]/).some((piece) => !isNumeric(piece) && this.#identities.includes(piece)) ?? false;
    // A row of the users' table may be a public profile.
    const isProfile = isKeyedByThem && this.#identities.includes(key as string) && !this.#isGuarded;
    if (isObject(part) && hasVacancy !== undefined) {
      const owner = isPublic(part)
        ? undefined
        : isTheirs || (isKeyedByThem && !isProfile)
          ? "principal"
          : this.#ownerOf(part);
      const named = Object.entries(part).find(
        ([field, value]) => isIdField(field) && !OWNER_FIELD.test(field) && isScalar(value),
      );
      const id = isScalar(part.id) ? part.id : (key ?? named?.[1]);
      this.entries.push({
        value: part,
        id: id?.toString(),
        hasOwnId: isScalar(part.id),
        table,
        owner,
        isHeld: hasVacancy,
      });
    }
    const isMap = isObject(part) && Object.values(part).every((child) => typeof child === "object");
    const isCollection = isMap || Array.isArray(part);
    const members = isCollection ? Object.values(part).filter((child) => isObject(child)) : [];
    const holding = new Set(members.flatMap((member) => this.#fieldsNamingThem(member)));
    const isVacant = (member: JsonObject): boolean => [...holding].some((field) => !isScalar(member[field]));
    const isShared = members.some((member) => isVacant(member) && !isPublic(member));
    for (const [name, child] of Object.entries(part))
      this.#collect(
        child,
        isMap ? name : undefined,
        isCollection ? (key ?? table) : name,
        (isTheirs || isKeyedByThem) && isCollection,
        isShared,
      );
  }

  #fieldsNamingThem(record: JsonObject): string[] {
    const mayName = (field: string): boolean =>
      !LAST_WRITER.test(field) &&
      (!isNumeric(String(record[field])) || /(_by|By|^author(_id|Id)?)$/.test(field));
    return Object.keys(record).filter(
      (field) =>
        (OWNER_FIELD.test(field) || (this.#isGuarded && mayName(field))) &&
        isScalar(record[field]) &&
        this.#identities.includes(String(record[field])),
    );
  }

  #ownerOf(record: JsonObject): Entry["owner"] {
    if (this.#fieldsNamingThem(record).length > 0) return "principal";
    return Object.keys(record).some((field) => OWNER_FIELD.test(field) && isScalar(record[field]))
      ? "other"
      : undefined;
  }

  /** A payment is the owner's of the order that it names. */
  #inherit(): void {
    const ids = new Set<Json>();
    for (let size = -1; size < ids.size; ) {
      size = ids.size;
      for (const entry of this.entries) {
        const refers = (): boolean =>
          Object.entries(entry.value).some(([field, value]) => isIdField(field) && ids.has(value));
        if (!entry.owner && !isPublic(entry.value) && refers()) entry.owner = "principal";
        if (entry.owner === "principal" && typeof entry.value.id === "string") ids.add(entry.value.id);
      }
    }
  }
}
