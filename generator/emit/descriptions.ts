import type { Schema } from "../../runtime/core/schema.js";
import { children } from "../../runtime/values/schema-tree.js";
import type { Contract } from "../ir/contract.js";
import { literal, stringLiteral } from "../print/literal.js";

/** A shorter text takes no more room than its name would. Texts are looked up by this many characters. */
const SHORTEST = 20;

/** The descriptions of a tool's fields, which each provider's schema would otherwise repeat. */
export class Descriptions {
  readonly #byName: Record<string, string> = Object.create(null);
  readonly #byText = new Map<string, string>();
  readonly #byStart = new Map<string, string>();

  constructor(contracts: readonly Contract[]) {
    for (const document of contracts.flatMap(({ input, output }) => [input, output ?? []].flat()))
      for (const schema of [document.root, ...Object.values(document.definitions ?? {})])
        this.#collect(schema, "whole");
  }

  /** Any text as an expression. A provider's description may go on after the field's own. */
  refer = (text: string): string => {
    const start = this.#byText.has(text) ? text : this.#byStart.get(text.slice(0, SHORTEST));
    if (start === undefined || !text.startsWith(start)) return stringLiteral(text);
    const name = `about.${this.#byText.get(start)}`;
    return start === text ? name : `${name} + ${stringLiteral(text.slice(start.length))}`;
  };

  declarations(): string[] {
    return this.#byText.size > 0 ? [`const about = ${literal(this.#byName)};`] : [];
  }

  #collect(schema: Schema, field: string): void {
    const { description = "" } = schema;
    if (description.length >= SHORTEST && !this.#byText.has(description)) {
      const plain = field.replace(/\W/g, "").replace(/^(?![A-Za-z])/, "field");
      let name = plain;
      while (name in this.#byName) name = `${plain}_${this.#byText.size}${name.slice(plain.length)}`;
      this.#byName[name] = description;
      this.#byText.set(description, name);
      this.#byStart.set(description.slice(0, SHORTEST), description);
    }
    const properties = schema.kind === "object" ? schema.properties : [];
    for (const [index, child] of children(schema).entries())
      this.#collect(child, properties[index]?.name ?? field);
  }
}
