import { isObject, setOwn } from "../core/json.js";

/** Part of a response or an event. Servers differ, so nothing in it is trusted to have its documented type. */
export type Fields = Record<string, unknown>;

const NO_FIELDS: Readonly<Fields> = Object.freeze({});

export function fieldsOf(value: unknown): Readonly<Fields> {
  return isObject(value) ? value : NO_FIELDS;
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter((item) => isObject(item)) : [];
}

export function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function isBlank(value: unknown): boolean {
  return !/\S/.test(textOf(value));
}

export function wordOf(value: unknown): string | undefined {
  return isBlank(value) ? undefined : (value as string);
}

export function joinText(blocks: readonly Fields[]): string {
  return blocks.map((block) => textOf(block.text)).join("");
}

/** Copies what a later event says over what earlier ones said. A null never erases a value. */
export function update(target: Fields, source: unknown, ...except: string[]): void {
  if (!isObject(source)) return;
  for (const key of Object.keys(source)) {
    const value = source[key];
    if (value === undefined || except.includes(key)) continue;
    if (value !== null || !Object.hasOwn(target, key)) setOwn<unknown>(target, key, value);
  }
}

export function without(source: Readonly<Fields>, ...keys: string[]): Fields {
  const rest: Fields = {};
  update(rest, source, ...keys);
  return rest;
}

export function append(target: Fields, key: string, piece: unknown): void {
  target[key] = textOf(target[key]) + textOf(piece);
}
