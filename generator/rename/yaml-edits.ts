import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseDocument,
  stringify,
  visit,
} from "yaml";
import { withLineEndsOf } from "../bump/yaml-text.js";

type Keys = readonly (string | number)[];

/** Changes to single values of a YAML or JSON text. Everything else stays as it is written. */
export class YamlEdits {
  readonly #text: string;
  readonly #document: Document;
  readonly #values = new Map<Node, string>();
  readonly #insertions: { offset: number; text: string }[] = [];

  constructor(text: string) {
    this.#text = text;
    this.#document = parseDocument(text);
  }

  set(keys: Keys, value: string): this {
    const node = this.#nodeAt(keys);
    if (node) this.#values.set(node, this.#print(value, node));
    return this;
  }

  /** Changes the text, or each text of the list, under this key at any depth. */
  setUnder(name: string, change: (text: string) => string): this {
    visit(this.#document, {
      Pair: (_, { key, value }) => {
        if (!isScalar(key) || key.value !== name) return;
        const list = this.#resolve(value);
        for (const node of (isSeq(list) ? list.items : [value]) as Node[]) {
          const scalar = this.#resolve(node);
          const text = isScalar(scalar) && scalar.value;
          if (typeof text === "string" && change(text) !== text)
            this.#values.set(node, this.#print(change(text), node));
        }
      },
    });
    return this;
  }

  /** Gives a mapping a new key, after its `name` if it has one. */
  add(keys: Keys, key: string, value: string | string[]): this {
    const map = this.#resolve(this.#nodeAt(keys));
    if (!isMap(map)) return this;
    const pair = (map.items.find((one) => isScalar(one.key) && one.key.value === "name") ??
      map.items[0]) as Pair<Node, Node>;
    const printed = [value].flat().map((item) => this.#print(item, pair.key));
    const entry = `${this.#print(key, pair.key)}: ${Array.isArray(value) ? `[${printed.join(", ")}]` : printed}`;
    const [start, end] = [this.#rangeOf(pair.key)[0], this.#rangeOf(pair.value)[1]];
    const before = this.#text.slice(this.#text.lastIndexOf("\n", start) + 1, start);
    const margin = `\n${before.replace(/\S/g, " ")}`;
    if (map.flow) this.#insert(end, `,${before.trim() === "" ? margin : " "}${entry}`);
    else this.#insert(end + this.#text.slice(end).search(/\r?\n|$/), margin + entry);
    return this;
  }

  append(keys: Keys, value: string): this {
    const list = this.#resolve(this.#nodeAt(keys));
    if (!isSeq(list)) return this;
    const last = list.items.at(-1) as Node | undefined;
    const [start, end] = this.#rangeOf(last ?? list);
    const item = this.#print(value, last);
    if (!last) this.#insert(start + 1, item);
    else if (list.flow) this.#insert(end, `, ${item}`);
    else {
      const first = this.#rangeOf(list)[0];
      const margin = " ".repeat(first - this.#text.lastIndexOf("\n", first) - 1);
      this.#insert(end + this.#text.slice(end).search(/\r?\n|$/), `\n${margin}- ${item}`);
    }
    return this;
  }

  toString(): string {
    const values = new Map(this.#values);
    // An alias of a value that changes must go on meaning the old one.
    visit(this.#document, {
      Alias: (_, alias) => {
        const target = alias.resolve(this.#document);
        if (isScalar(target) && this.#values.has(target) && !values.has(alias))
          values.set(alias, this.#print(String(target.value), target));
      },
    });
    const edits = [
      ...this.#insertions.map(({ offset, text }) => ({ range: [offset, offset] as const, text })),
      ...[...values].map(([node, text]) => ({ range: this.#rangeOf(node), text })),
    ];
    let result = this.#text;
    for (const { range, text } of edits.sort((a, b) => b.range[0] - a.range[0]))
      result = result.slice(0, range[0]) + text + result.slice(range[1]);
    return result;
  }

  #insert(offset: number, text: string): void {
    this.#insertions.push({ offset, text: withLineEndsOf(this.#text, text) });
  }

  /** In the quotes of `model`, and in quotes anyway where YAML could read it as anything else. */
  #print(value: string, model: Node | undefined): string {
    const type = isScalar(model) ? model.type : undefined;
    if (type === "QUOTE_SINGLE") return `'${value.replaceAll("'", "''")}'`;
    const isPlain =
      /^[\p{L}_.][\p{L}\p{N}_./#$-]*$/u.test(value) && stringify(value, { version: "1.1" }).trim() === value;
    return isPlain && type !== "QUOTE_DOUBLE" ? value : JSON.stringify(value);
  }

  /** Without the line break that ends a block. */
  #rangeOf(node: Node | null): [number, number] {
    const [start = 0, end = 0] = node?.range ?? [];
    return [start, start + this.#text.slice(start, end).trimEnd().length];
  }

  #resolve(node: unknown): unknown {
    return isAlias(node) ? node.resolve(this.#document) : node;
  }

  #nodeAt(keys: Keys): Node | undefined {
    return keys.reduce<unknown>((node, key) => this.#childOf(node, key), this.#document.contents) as Node;
  }

  #childOf(written: unknown, key: string | number): unknown {
    const node = this.#resolve(written);
    if (isSeq(node)) return node.items[Number(key)];
    if (!isMap(node)) return undefined;
    const under = (name: unknown): unknown =>
      node.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === name)?.value;
    const merged = this.#resolve(under("<<"));
    const bases = isSeq(merged) ? merged.items : [merged];
    return under(String(key)) ?? bases.map((base) => this.#childOf(base, key)).find(Boolean);
  }
}
