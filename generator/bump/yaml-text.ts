import {
  type Document,
  isMap,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseDocument,
  stringify,
  visit,
} from "yaml";

type Range = [start: number, end: number];

/** Changes to a contract's text. Only what is named is touched, so comments and layout stay as they are. */
export class ContractText {
  readonly #text: string;
  readonly #document: Document;
  readonly #edits: { range: Range; text: string }[] = [];

  constructor(text: string) {
    this.#text = text;
    this.#document = parseDocument(text);
  }

  setVersion(version: number): this {
    const [start, end] = rangeOf(this.#pair("version")?.value);
    this.#edits.push({ range: [start, end], text: String(version) });
    return this;
  }

  /** Changes the file that each `$ref` names; its pointer stays. */
  redirect(fileOf: (written: string) => string): this {
    visit(this.#document, {
      Pair: (_, { key, value }) => {
        if (!isScalar(key) || key.value !== "$ref" || !isScalar(value) || typeof value.value !== "string")
          return;
        const target = value.value.replace(/^[^#]+/, fileOf);
        const isPlain = value.type === "PLAIN" && /^[\w./][\w./#$~%-]*$/.test(target);
        if (target !== value.value)
          this.#edits.push({ range: rangeOf(value), text: isPlain ? target : JSON.stringify(target) });
      },
    });
    return this;
  }

  /** Removes the steps that `keep` refuses, with their comments, and adds others at the end. */
  setChanges(keep: (index: number) => boolean, added: { step: object; comment: string }[]): this {
    const pair = this.#pair("changes");
    const items = isSeq(pair?.value) ? (pair.value.items as Node[]) : [];
    const kept = items.filter((_, index) => keep(index));
    const root = this.#document.contents;
    if (isMap(root) && root.flow) {
      const steps = flow(
        [...kept.map((item) => this.#stepOf(item)), ...added.map(({ step }) => step)],
        "QUOTE_DOUBLE",
      );
      const end = rangeOf(root.items.at(-1)?.value)[1];
      if (pair) this.#edits.push({ range: rangeOf(pair.value), text: steps });
      else if (added.length > 0) this.#edits.push({ range: [end, end], text: `,\n  "changes": ${steps}` });
      return this;
    }

    const isBlock = isSeq(pair?.value) && !pair.value.flow;
    const margin = this.#indentAt(rangeOf(this.#pair("version")?.key)[0]);
    const indent = isBlock ? this.#indentAt(rangeOf(pair?.value)[0]) : `${margin}  `;
    const head = pair && this.#lines([rangeOf(pair.key)[0], rangeOf(pair.key)[1]]);
    const blocks = items.map((item, index) => {
      if (!isBlock) return linesOf(this.#stepOf(item), "", indent);
      const start = index === 0 ? (head as Range)[1] : this.#lines(rangeOf(items[index - 1]))[1];
      return this.#text.slice(start, this.#lines(rangeOf(item))[1]).replace(/\n?$/, "\n");
    });
    const body = [
      ...blocks.filter((_, index) => keep(index)),
      ...added.map(({ step, comment }) => linesOf(step, ` # ${comment}`, indent)),
    ].join("");
    const opening = isBlock ? this.#text.slice(...(head as Range)) : `${margin}changes:\n`;
    if (pair && head) {
      const end = this.#lines(rangeOf(isBlock ? items.at(-1) : (pair.value ?? pair.key)))[1];
      // Without a step left, the blank line above goes too.
      const start = body
        ? head[0]
        : head[0] - (/(?<=\n)\r?\n$/.exec(this.#text.slice(0, head[0]))?.[0].length ?? 0);
      this.#edits.push({ range: [start, end], text: body && opening + body });
    } else if (body) {
      const end = this.#lines(rangeOf(root))[1];
      this.#edits.push({
        range: [end, end],
        text: `${this.#text[end - 1] === "\n" ? "" : "\n"}\n${opening}${body}`,
      });
    }
    return this;
  }

  toString(): string {
    let text = this.#text;
    for (const { range, text: added } of this.#edits.toSorted((a, b) => b.range[0] - a.range[0]))
      text = text.slice(0, range[0]) + withLineEndsOf(this.#text, added) + text.slice(range[1]);
    return text;
  }

  /** The keys of a `map` step are enum members, and an object would make `1` into `"1"`. */
  #stepOf(item: Node): object {
    return Object.fromEntries(item.toJS(this.#document, { mapAsMap: true }));
  }

  #pair(name: string): Pair | undefined {
    const root = this.#document.contents;
    return isMap(root) ? root.items.find(({ key }) => isScalar(key) && key.value === name) : undefined;
  }

  /** The whole lines that a range lies on. */
  #lines([start, end]: Range): Range {
    const last = this.#text.indexOf("\n", Math.max(start, end - 1));
    return [this.#text.lastIndexOf("\n", start) + 1, last < 0 ? this.#text.length : last + 1];
  }

  #indentAt(offset: number): string {
    return /^ */.exec(this.#text.slice(this.#lines([offset, offset])[0]))?.[0] ?? "";
  }
}

function rangeOf(node: unknown): Range {
  const [start = 0, end = 0] = (node as Node | undefined)?.range ?? [];
  return [start, end];
}

function flow(value: unknown, defaultStringType: "PLAIN" | "QUOTE_DOUBLE"): string {
  return stringify(value, {
    collectionStyle: "flow",
    lineWidth: 0,
    blockQuote: false,
    defaultStringType,
  }).trim();
}

function linesOf(step: object, comment: string, indent: string): string {
  const entries = Object.entries(step).map(([key, value]) => `${key}: ${flow(value, "PLAIN")}`);
  return `${indent}- ${[entries[0] + comment, ...entries.slice(1)].join(`\n${indent}  `)}\n`;
}

export function withLineEndsOf(model: string, text: string): string {
  return text.replace(/\r?\n/g, model.includes("\r\n") ? "\r\n" : "\n");
}
