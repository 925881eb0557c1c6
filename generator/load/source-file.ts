import { COLLECTION_STYLE, EVENT_ID, SCALAR_STYLE } from "js-yaml";
import { childOf, type Json, pointerKeys } from "../../runtime/core/json.js";
import { digest } from "../cache/digest.js";
import type { Finding, Position } from "../diagnostics/diagnostic.js";
import { type Member, type NodeEvent, type Outline, offsetOf } from "./build-value.js";
import { type Parsed, parse, unparsed } from "./parse.js";

/** A scalar as it stands in the text, without its quotes. */
export interface Written {
  text: string;
  offset: number;
  /** Neither quoted nor a block. */
  plain: boolean;
}

/** One YAML or JSON file. It is parsed on first use, and again, with positions, only if one is asked for. */
export class SourceFile {
  private content?: Parsed;
  private outlined?: { parsed: Parsed; outline: Outline };
  private lineStarts?: number[];
  private textDigest?: string;

  constructor(
    readonly file: string,
    readonly text: string,
    /** Why the text could not be had. */
    readonly failure?: Finding,
  ) {
    if (failure) this.content = unparsed(failure);
  }

  /** Data that has no text, and so no positions. */
  static holding(file: string, value: Json): SourceFile {
    const source = new SourceFile(file, "");
    source.content = { value, findings: [], respelled: new Map() };
    return source;
  }

  /** Equal only where all that can be read from the file is. */
  get fingerprint(): string {
    this.textDigest ??= digest(this.text);
    return this.textDigest + (this.failure?.message ?? "");
  }

  get parsed(): Parsed {
    this.content ??= parse(this.file, this.text);
    return this.content;
  }

  valueAt(pointer: string): Json | undefined {
    return pointerKeys(pointer).reduce(childOf, this.parsed.value);
  }

  /** The scalar at a pointer, or its key. */
  writtenAt(pointer: string, part: "key" | "value" = "value"): Written | undefined {
    const { member, exact } = this.find(pointer);
    const event = exact ? member?.[part] : undefined;
    if (event?.type !== EVENT_ID.SCALAR || event.valueStart < 0) return undefined;
    const text = this.text.slice(event.valueStart, event.valueEnd);
    return { text, offset: event.valueStart, plain: event.style === SCALAR_STYLE.PLAIN };
  }

  /** A place that is missing is shown at its nearest parent. */
  positionOf({ at, onKey, offset }: Pick<Finding, "at" | "onKey" | "offset">): Position {
    if (offset !== undefined) return this.positionAt(offset);
    if (at.pointer === "") {
      const parsed = /\.(ya?ml|json)$/i.test(this.file) ? this.parsed : this.content;
      return this.positionAt(parsed?.start ?? 0);
    }
    const { member, exact, parsed } = this.find(at.pointer);
    if (!member) return this.positionAt(parsed.start ?? 0);
    const { key, value } = member;
    const event = key && (onKey || !exact || !startsBesideKey(value)) ? key : value;
    return this.positionAt(Math.max(offsetOf(event), parsed.start ?? 0));
  }

  positionAt(offset: number): Position {
    this.lineStarts ??= [
      0,
      ...Array.from(this.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length),
    ];
    const starts = this.lineStarts;
    // A fault at the very end belongs to the last line that has something on it.
    const target = offset < this.text.length ? offset : this.text.trimEnd().length;
    let low = 0;
    for (let high = starts.length - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] as number) <= target) low = middle;
      else high = middle - 1;
    }
    const start = starts[low] as number;
    return {
      line: low + 1,
      column: target - start + 1,
      sourceLine: this.text.slice(start, starts[low + 1]).trimEnd(),
    };
  }

  private find(pointer: string): { member?: Member; exact: boolean; parsed: Parsed } {
    if (!this.outlined) {
      const outline: Outline = new WeakMap();
      this.outlined = { parsed: parse(this.file, this.text, outline), outline };
    }
    const { parsed, outline } = this.outlined;
    let value = parsed.value;
    let member: Member | undefined;
    for (const key of pointerKeys(pointer)) {
      const child = typeof value === "object" && value !== null ? outline.get(value)?.get(key) : undefined;
      if (!child) return { member, exact: false, parsed };
      if (child.key || offsetOf(child.value) >= 0) member = child;
      value = childOf(value, key);
    }
    return { member, exact: true, parsed };
  }
}

/** A block starts on the line after its key, and an empty value nowhere. */
function startsBesideKey(event: NodeEvent): boolean {
  if (event.type !== EVENT_ID.SCALAR) return event.style === COLLECTION_STYLE.FLOW;
  return (
    event.valueStart >= 0 &&
    event.style !== SCALAR_STYLE.LITERAL_BLOCK &&
    event.style !== SCALAR_STYLE.FOLDED_BLOCK
  );
}
