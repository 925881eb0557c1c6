import {
  type AliasEvent,
  COLLECTION_STYLE,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from "js-yaml";
import { isObject, type Json, type JsonObject, pointerTo, setOwn } from "../../runtime/core/json.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error } from "../diagnostics/finding.js";
import { CHARACTERS_PER_VALUE, MAX_ALIASED_VALUES, MAX_KEYS, MAX_NESTING } from "./limits.js";

export type NodeEvent = ScalarEvent | SequenceEvent | MappingEvent;

/** Where one member of a mapping or list is written. For an alias, that is at its anchor. */
export interface Member {
  key?: ScalarEvent;
  value: NodeEvent;
}

export type Outline = WeakMap<object, Map<string, Member>>;

/** Ends the reading of a file. */
export class Unreadable extends Error {
  readonly finding: Finding;

  constructor(finding: Finding) {
    super(finding.message);
    this.finding = finding;
  }
}

interface Anchored {
  value: Json;
  event: NodeEvent;
  size: number;
  height: number;
}

const NUMBER = /^-?(?:(?:0|[1-9]\d*)(?:\.\d+|\.(?=[eE]))?|\.\d+)(?:[eE][-+]?\d+)?$/;
const WORDS = new Map<string, Json>([
  ...["", "~", "null", "Null", "NULL"].map((word) => [word, null] as const),
  ...["true", "True", "TRUE"].map((word) => [word, true] as const),
  ...["false", "False", "FALSE"].map((word) => [word, false] as const),
]);
const TAGS = { [EVENT_ID.SCALAR]: "!!str", [EVENT_ID.SEQUENCE]: "!!seq", [EVENT_ID.MAPPING]: "!!map" };
const CUT_BY_COMMENT = / #[^\s#]/y;

/** YAML 1.2, except that only decimals are numbers: `007`, `0x1F` and `.inf` stay text, like `no` and dates. */
export function readPlain(text: string): Json {
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
}

export function offsetOf(event: NodeEvent): number {
  if (event.type !== EVENT_ID.SCALAR) return event.start;
  const quoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
  return quoted ? event.valueStart - 1 : event.valueStart;
}

/** Turns the events of one YAML document into JSON. Keys are always text, as written. */
export class ValueBuilder {
  readonly findings: Finding[] = [];
  /** By pointer, the text of each value that does not print as it was written, or may have lost digits. */
  readonly respelled = new Map<string, string>();
  private readonly anchors = new Map<string, Anchored>();
  private readonly place: (string | number)[] = [];
  private next = 0;
  private size = 0;
  private aliased = 0;
  private deepest = 0;

  constructor(
    private readonly file: string,
    private readonly text: string,
    private readonly events: readonly Event[],
    /** Filled in only when a position is needed. */
    private readonly outline?: Outline,
  ) {}

  /** Reads the node that starts at this event. */
  build(index: number): Json {
    this.next = index;
    return this.node();
  }

  private node(): Json {
    const event = this.events[this.next++] as NodeEvent | AliasEvent;
    if (event.type === EVENT_ID.ALIAS) return this.alias(event);
    if (event.tagStart >= 0) this.checkTag(event);
    const { size, deepest } = this;
    this.size++;
    this.deepest = this.place.length;
    let value: Json;
    if (event.type === EVENT_ID.SCALAR) value = this.scalar(event);
    else value = event.type === EVENT_ID.SEQUENCE ? this.sequence() : this.mapping(event);
    if (event.anchorStart >= 0) {
      const height = this.deepest - this.place.length;
      this.anchors.set(this.anchorName(event), { value, event, size: this.size - size, height });
    }
    this.deepest = Math.max(deepest, this.deepest);
    return value;
  }

  private scalar(event: ScalarEvent): Json {
    const text = getScalarValue(this.text, event);
    this.size += Math.floor(text.length / CHARACTERS_PER_VALUE);
    if (event.style !== SCALAR_STYLE.PLAIN || event.tagStart >= 0) return text;
    const value = readPlain(text);
    const mayLoseDigits = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    if (mayLoseDigits || (String(value) !== text && text !== "" && text !== "~")) {
      this.respelled.set(pointerTo("", ...this.place), text);
    }
    CUT_BY_COMMENT.lastIndex = event.valueEnd;
    if (CUT_BY_COMMENT.test(this.text) && /\s|^[A-Z][a-z]+$/.test(text)) {
      const message = "This text ends at the `#`, which starts a comment.";
      const remedy = "Put the whole text in quotes, or a space after the `#` if it is a comment.";
      this.findings.push({
        ...this.fault("text-cut-by-comment", event.valueEnd + 1, message, remedy),
        severity: "warning",
      });
    }
    return value;
  }

  private sequence(): Json[] {
    const items: Json[] = [];
    while (!this.ended()) items.push(this.member(items, items.length));
    return items;
  }

  private mapping(event: MappingEvent): JsonObject {
    const object: JsonObject = {};
    const own = new Set<string>();
    for (let keys = 1; !this.ended(); keys++) {
      const keyEvent = this.keyEvent(event);
      if (keys > MAX_KEYS) {
        const message = `This mapping has more than ${MAX_KEYS} keys.`;
        throw new Unreadable(this.fault("file-too-large", offsetOf(keyEvent), message, "Split it."));
      }
      const key = getScalarValue(this.text, keyEvent);
      this.size += Math.floor(key.length / CHARACTERS_PER_VALUE);
      if (key === "<<" && keyEvent.style === SCALAR_STYLE.PLAIN) {
        this.merge(object, keyEvent);
      } else if (own.has(key)) {
        const message = `The key \`${key}\` is written twice.`;
        this.findings.push(
          this.fault("duplicate-key", offsetOf(keyEvent), message, "Remove or rename one of the two."),
        );
        this.member({}, key);
      } else {
        own.add(key);
        setOwn(object, key, this.member(object, key, keyEvent));
      }
    }
    return object;
  }

  private keyEvent(mapping: MappingEvent): ScalarEvent {
    const start = this.events[this.next++] as NodeEvent | AliasEvent;
    const event = this.target(start);
    if (event.type !== EVENT_ID.SCALAR) {
      const remedy =
        mapping.style === COLLECTION_STYLE.FLOW
          ? "If this is text, put it in quotes."
          : "Put the key in quotes.";
      throw new Unreadable(
        this.fault("invalid-syntax", event.start, "A key must be text, not a list or a mapping.", remedy),
      );
    }
    if (event.anchorStart >= 0) {
      const value = getScalarValue(this.text, event);
      this.anchors.set(this.anchorName(event), {
        value,
        event,
        size: Math.ceil(value.length / CHARACTERS_PER_VALUE),
        height: 0,
      });
    }
    return event;
  }

  private member(parent: object, name: string | number, key?: ScalarEvent): Json {
    if (this.outline) {
      const value = this.target(this.events[this.next] as NodeEvent | AliasEvent);
      this.membersOf(parent, this.outline).set(String(name), { key, value });
    }
    this.place.push(name);
    const value = this.node();
    this.place.pop();
    return value;
  }

  private merge(object: JsonObject, event: ScalarEvent): void {
    const merged = this.node();
    for (const source of Array.isArray(merged) ? merged : [merged]) {
      if (!isObject(source)) {
        const message = "`<<` merges mappings, and this is not one.";
        throw new Unreadable(
          this.fault("invalid-syntax", event.valueStart, message, "Name a mapping's anchor: `<<: *name`."),
        );
      }
      for (const [key, value] of Object.entries(source)) {
        if (Object.hasOwn(object, key)) continue;
        setOwn(object, key, value);
        if (this.outline)
          this.membersOf(object, this.outline).set(key, this.outline.get(source)?.get(key) as Member);
      }
    }
  }

  private alias(event: AliasEvent): Json {
    const { value, size, height } = this.anchored(event);
    this.size += size;
    this.aliased += size;
    this.deepest = Math.max(this.deepest, this.place.length + height);
    if (this.aliased <= MAX_ALIASED_VALUES && this.deepest <= MAX_NESTING) return value;
    const limit = this.deepest > MAX_NESTING ? `${MAX_NESTING} levels` : `${MAX_ALIASED_VALUES} values`;
    const message = `Written out, the aliases in this file come to more than ${limit}.`;
    throw new Unreadable(
      this.fault("file-too-large", event.anchorStart - 1, message, "Share schemas with `$ref` instead."),
    );
  }

  private target(event: NodeEvent | AliasEvent): NodeEvent {
    return event.type === EVENT_ID.ALIAS ? this.anchored(event).event : event;
  }

  private anchored(event: AliasEvent): Anchored {
    const name = this.anchorName(event);
    const anchored = this.anchors.get(name);
    if (anchored) return anchored;
    const message = `\`*${name}\` is an alias, but no value \`&${name}\` ends before it.`;
    const remedy = "Put text that starts with `*` in quotes. For a schema that contains itself, use `$ref`.";
    throw new Unreadable(this.fault("invalid-syntax", event.anchorStart - 1, message, remedy));
  }

  private checkTag(event: NodeEvent): void {
    const tag = this.text.slice(event.tagStart, event.tagEnd);
    if (tag === TAGS[event.type]) return;
    const remedy = "Remove the tag. Put text that starts with `!` in quotes.";
    throw new Unreadable(
      this.fault("invalid-syntax", event.tagStart, `The YAML tag \`${tag}\` is not supported.`, remedy),
    );
  }

  private anchorName(event: NodeEvent | AliasEvent): string {
    return this.text.slice(event.anchorStart, event.anchorEnd);
  }

  private membersOf(parent: object, outline: Outline): Map<string, Member> {
    const members = outline.get(parent) ?? new Map<string, Member>();
    outline.set(parent, members);
    return members;
  }

  private ended(): boolean {
    if (this.events[this.next]?.type !== EVENT_ID.POP) return false;
    this.next++;
    return true;
  }

  private fault(code: string, offset: number, message: string, remedy: string): Finding {
    return { ...error(code, { file: this.file, pointer: "" }, message, remedy), offset };
  }
}
