import { INDENT, layOut, propertyKey } from "../print/literal.js";

/** Source text that is written as it is, such as the name of a constant. */
export class Code {
  constructor(readonly text: string) {}
}

/** As the value of any key: spreads the constant in that key's place. */
export class Spread {
  constructor(readonly constant: Code) {}
}

/** An object or a list. Equal ones are one `Part`. */
interface Part {
  id: number;
  isList: boolean;
  members: [label: string, value: Part | string][];
  /** The field that it was first seen under. */
  field: string;
  /** By distinct parts and constants. */
  uses: number;
  /** Of the function that returns it, once there is one. */
  name?: string;
  /** Of the constant that it is as a whole. */
  constant?: Code;
}

/** Keys that say nothing of what a part is about. */
const KEYWORDS = new Set(
  "root schema properties items anyOf branches enum required additional additionalProperties plan fields".split(
    " ",
  ),
);

/** The characters that a function's declaration and each call of it cost. */
const [DECLARATION, CALL] = [36, 14];

/**
 * The constants of one module, in which each repeated part stands once. Such a part is a function, so that no schema
 * holds one object twice: code that walks a schema may take that for a cycle, or change both.
 */
export class Constants {
  readonly #printString: (text: string) => string;
  readonly #byContent = new Map<string, Part>();
  /** Providers with the same rules have the very same objects. */
  readonly #byIdentity = new Map<object, Part>();
  readonly #declared: [name: string, part: Part][] = [];
  readonly #functions: string[] = [];

  constructor(printString: (text: string) => string) {
    this.#printString = printString;
  }

  /** The constant with this value: an equal one that there is, or else a new one of this name. */
  declare(name: string, value: object): Code {
    const part = this.#partOf(value, "");
    if (!part.constant) {
      part.constant = new Code(name);
      part.uses++;
      this.#declared.push([name, part]);
    }
    return part.constant;
  }

  /** The declarations in their order, and then an expression for `value`, which may hold their `Code`. */
  print(value: object): { declarations: string[]; expression: string } {
    const root = this.#partOf(value, "");
    const constants = this.#declared.map(([name, part]) => `const ${name} = ${this.#print(part, "")};`);
    const expression = this.#print(root, "");
    return { declarations: [...this.#functions, ...constants], expression };
  }

  #partOf(value: object, field: string): Part {
    const known = this.#byIdentity.get(value);
    if (known) return known;
    const isList = Array.isArray(value);
    const members: Part["members"] = [];
    let content = isList ? "[" : "{";
    for (const key of Object.keys(value)) {
      const member = (value as Record<string, unknown>)[key];
      if (member === undefined) continue;
      const label = isList ? "" : member instanceof Spread ? "..." : `${propertyKey(key)}: `;
      const printed = this.#memberOf(member, isList || KEYWORDS.has(key) ? field : key);
      members.push([label, printed]);
      content += `${label}${typeof printed === "string" ? printed : `#${printed.id}`},`;
    }
    let part = this.#byContent.get(content);
    if (!part) {
      part = { id: this.#byContent.size, isList, members, field, uses: 0 };
      this.#byContent.set(content, part);
      for (const [, member] of members) if (typeof member !== "string") member.uses++;
    }
    this.#byIdentity.set(value, part);
    return part;
  }

  #memberOf(value: unknown, field: string): Part | string {
    if (typeof value === "string") return this.#printString(value);
    if (typeof value !== "object" || value === null) return String(value);
    if (value instanceof Spread) return value.constant.text;
    if (value instanceof Code) return value.text;
    const { name } = value as { name?: unknown };
    return this.#partOf(value, typeof name === "string" ? name : field);
  }

  #print(part: Part, indent: string): string {
    if (part.name) return `${part.name}()`;
    if (part.uses < 2) return this.#literalOf(part, indent);
    const text = this.#literalOf(part, "");
    if ((part.uses - 1) * text.length <= DECLARATION + part.uses * CALL) return text;
    const stem = /[A-Za-z]\w{0,23}/.exec(part.field)?.[0] ?? "part";
    part.name = `${stem}_${this.#functions.length + 1}`;
    this.#functions.push(`const ${part.name} = () => ${part.isList ? text : `(${text})`};`);
    return `${part.name}()`;
  }

  #literalOf({ members, isList }: Part, indent: string): string {
    const printed = members.map(
      ([label, member]) =>
        label + (typeof member === "string" ? member : this.#print(member, indent + INDENT)),
    );
    return layOut(printed, isList, indent);
  }
}
