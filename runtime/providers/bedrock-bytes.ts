import { isBytes } from "../core/built-ins.js";
import { isObject } from "../core/json.js";
import type { Fields } from "./fields.js";

/** A block as JSON can hold it: its bytes in base64, as Bedrock itself sends them. */
export function withBase64(block: Fields): Fields {
  return convert(block, (bytes) => (typeof bytes === "string" ? bytes : toBuffer(bytes).toString("base64")));
}

/** A block as the SDK takes it, which would encode base64 a second time. */
export function withBytes(block: Fields): Fields {
  return convert(block, (bytes) => new Uint8Array(toBuffer(bytes)));
}

/** Also reads what JSON.stringify makes of a Uint8Array or a Buffer. */
export function toBuffer(bytes: unknown): Buffer {
  if (typeof bytes === "string") return Buffer.from(bytes, "base64");
  if (isBytes(bytes)) return Buffer.from(bytes);
  const parts: unknown[] = isObject(bytes) ? Object.values(bytes.data ?? bytes) : [];
  return Buffer.from(parts.filter((part) => typeof part === "number"));
}

function convert(block: Fields, change: (bytes: unknown) => unknown): Fields {
  if (block.toolUse || typeof block.text === "string") return block;
  const visit = (value: unknown, key: string): unknown => {
    if (key === "bytes" || key === "redactedContent") return change(value);
    if (Array.isArray(value)) return value.map((item) => visit(item, ""));
    // A result's `json` is somebody's data, whatever its keys are called.
    if (!isObject(value) || key === "json") return value;
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, visit(member, name)]));
  };
  return visit(block, "") as Fields;
}
