import { type Field, unsendable } from "./styles.js";

/** The names in one part of a request, such as its query, that a model's keys may not take. */
export class Names {
  readonly #fixed: string[];
  readonly #owners: ReadonlyMap<string, string>;

  /** `fixed` are the names that the settings or the `request` give values to. */
  constructor(fixed: Iterable<string>, fields: readonly Field[]) {
    this.#fixed = [...fixed, ...fields.filter(isSupplied).map(({ name }) => name)].map(loosely);
    this.#owners = new Map(fields.map(({ name, field }) => [name, field]));
  }

  /** Refuses a name that is fixed, or another field's. */
  check(field: Field, name: string, owner = this.#owners.get(name)): void {
    if (isSupplied(field)) return;
    const loose = this.#fixed.length > 0 ? loosely(name) : name;
    const overlaps = (fixed: string): boolean =>
      fixed === loose || loose.startsWith(`${fixed}[`) || fixed.startsWith(`${loose}[`);
    if (this.#fixed.some(overlaps))
      throw unsendable(field, `would set \`${name}\`, which the application sets`);

    if (owner !== undefined && owner !== field.field)
      throw unsendable(field, `would set \`${name}\`, which is the field \`${owner}\``);
  }

  /** Also keeps the keys of an exploded object from adding an unchecked value to one of the `given` fields. */
  checker(given: readonly Field[]): (field: Field, name: string) => void {
    const owners = new Map(given.map(({ name, field }) => [name, field]));
    return (field, name) => this.check(field, name, this.#owners.get(name) ?? owners.get(name));
  }
}

export function isSupplied({ from, value }: Field): boolean {
  return from !== undefined || value !== undefined;
}

/** Many servers ignore a name's case, and PHP reads a dot or a space in it as `_`. */
function loosely(name: string): string {
  return name.trim().toLowerCase().replace(/[. ]/g, "_");
}
