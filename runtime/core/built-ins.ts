// `instanceof` fails for an object of another realm. Under jest, that is whatever Node itself makes, such as a
// Buffer, an error of `node:fs` or the result of `structuredClone`.

export const tagOf = (value: unknown): string =>
  Object.prototype.toString.call(value).slice("[object ".length, -1);

export const isBytes = (value: unknown): value is Uint8Array =>
  ArrayBuffer.isView(value) && tagOf(value) === "Uint8Array";
export const isDate = (value: unknown): value is Date => tagOf(value) === "Date";
export const isMap = (value: unknown): value is Map<unknown, unknown> => tagOf(value) === "Map";
export const isSet = (value: unknown): value is Set<unknown> => tagOf(value) === "Set";
export const isPromise = (value: unknown): value is Promise<unknown> => tagOf(value) === "Promise";
/** Some errors, such as a DOMException, have a tag of their own. */
export const isError = (value: unknown): value is Error => value instanceof Error || tagOf(value) === "Error";

/** An object that no class has made. */
export function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}
