import type { NewAttachment } from "../core/executor.js";
import type { WrapContext } from "./executor.js";

const TEXT_TYPES = ["text", "text-plain", "input_text"];
const FILE_TYPE =
  /^(input_)?(image|file|audio|video|media)([-_](data|url|id|reference|file-id|file-reference))?$/;
/** Where the frameworks' parts keep their content, on one level or several. */
const CONTENT_KEYS = ["data", "image", "image_url", "file", "source", "url", "imageUrl", "fileId", "file_id"];
const DATA_URL = /^data:([^;,]+)[^,]*;base64,/;

type Part = Record<string, unknown>;

/** Whether a value is a content part of one of the frameworks, and not data that happens to have a `type`. */
export function isContentPart(value: unknown): boolean {
  const part: Part = Object(value);
  return isText(part) || (FILE_TYPE.test(String(part.type)) && CONTENT_KEYS.some((key) => part[key]));
}

/** The text of a list of content parts. Their files are attached, and one that is kept elsewhere is named. */
export function textOfParts(parts: readonly unknown[], ctx: WrapContext): string {
  const lines = parts.flatMap((value) => {
    const part: Part = Object(value);
    if (isText(part)) return part.text;
    const file = fileOf(part);
    if (!file) return JSON.stringify(part);
    ctx.attach(file);
    return [];
  });
  return lines.join("\n");
}

function isText(part: Part): boolean {
  return TEXT_TYPES.includes(String(part.type)) && typeof part.text === "string";
}

function fileOf(part: Part, outer: Partial<NewAttachment> = {}): NewAttachment | undefined {
  const stated = part.mediaType ?? part.mimeType ?? part.mime_type ?? part.media_type;
  const mediaType = (stated as string | undefined) ?? outer.mediaType;
  const name = (part.filename as string | undefined) ?? outer.name;
  const key = CONTENT_KEYS.find((key) => part[key]);
  const data = key && part[key];
  if (data instanceof Uint8Array || data instanceof ArrayBuffer)
    return mediaType ? { mediaType, name, data: new Uint8Array(data) } : undefined;
  if (typeof data !== "string" && !(data instanceof URL))
    return data ? fileOf(data as Part, { mediaType, name }) : undefined;
  const text = String(data);
  const [start, inlineType] = DATA_URL.exec(text) ?? [];
  if (start && inlineType) return { mediaType: inlineType, name, data: text.slice(start.length) };
  return mediaType && key === "data" && !text.includes(":") ? { mediaType, name, data: text } : undefined;
}
