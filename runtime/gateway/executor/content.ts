import type { Attachment } from "../../core/executor.js";
import type { Json, JsonObject } from "../../core/json.js";
import type { Attachments } from "../../results/attachments.js";
import { dataOf, wordsOf } from "../../results/content.js";
import { cutToFit } from "../../results/cut.js";
import { resultText } from "../../results/text.js";
import { MIN_RESULT_BYTES } from "../../values/limits.js";
import type { Answer } from "../state/answer.js";
import type { ReceivedCall } from "../state/call.js";
import { resultLimit, shownResult } from "./output.js";

/** Shorter data could be a value that only happens to read the same. */
const MIN_DATA_LENGTH = 32;
/** Each block that is compared costs a pass over the result. */
const MAX_COMPARED = 4096;

/**
 * A fresh success with what its run attached. An MCP server's own text repeats its output, so it is passed on only
 * where the checks and steps have left that output as it was `returned`, and only within the result's limit.
 */
export function shownWith(
  call: ReceivedCall,
  answer: Answer,
  { list: files, content }: Attachments,
  returned: unknown,
): Answer {
  if (!content) return { ...answer, attachments: files };
  const { tool, session } = call;
  const maxBytes = resultLimit(tool, session.services.limits);
  const json = JSON.stringify(answer.output);
  const isIntact = json === JSON.stringify(returned);
  const blocks = content.map(({ block }) => block);
  const words = wordsOf(blocks);
  const text = words.join("\n");
  const isMcp = session.provider === "mcp";
  if (isMcp && isIntact && Buffer.byteLength(text) <= maxBytes && notesSize(blocks) <= maxBytes)
    return { ...answer, attachments: content.map(({ block, file }) => ({ ...(file ?? NO_FILE), block })) };

  const shown = files.length > 0 ? shownResult(call, withoutData(json, blocks)) : answer;
  const room = maxBytes - Buffer.byteLength(shown.result);
  const mayAdd = isIntact && answer.output !== text && !shown.cut && room >= MIN_RESULT_BYTES;
  const added = mayAdd ? addedText(words, json, room) : [];
  const attachments = isMcp
    ? [...[shown.result, ...added].map(textBlock), ...content.flatMap(fileBlock)]
    : [...added.map(textFile), ...files];
  return {
    ...answer,
    result: shown.result,
    // MCP sends the output too, which is long whatever the text is.
    cut: isMcp ? answer.cut : shown.cut,
    attachments: attachments.length > 0 ? attachments : undefined,
  };
}

/** What stands beside a block that holds its text itself. */
const NO_FILE: Attachment = { mediaType: "text/plain", data: "" };

/** The size of all that the blocks hold beside their text and files, such as annotations. */
function notesSize(blocks: readonly JsonObject[]): number {
  let bytes = 0;
  for (const { type: _type, text: _text, data: _data, resource, ...rest } of blocks) {
    const { text: _inner, blob: _blob, ...about } = (resource ?? {}) as JsonObject;
    bytes += Buffer.byteLength(JSON.stringify([about, rest])) - "[{},{}]".length;
  }
  return bytes;
}

function textBlock(text: string): Attachment {
  return { ...NO_FILE, block: { type: "text", text } };
}

/** A file without the server's notes on it. */
function fileBlock({
  block: { type = "" },
  file,
}: NonNullable<Attachments["content"]>[number]): Attachment[] {
  if (!file) return [];
  return type === "resource"
    ? [file]
    : [{ ...file, block: { type, mimeType: file.mediaType, data: file.data } }];
}

/** Any text that says more than the structured content does, cut to `room`. */
function addedText(words: readonly string[], json: string, room: number): string[] {
  const isRepeat = (part: string): boolean => formsOf(part).some((form) => json.includes(form));
  const text = words.filter((part, index) => index >= MAX_COMPARED || !isRepeat(part)).join("\n");
  if (text === "") return [];
  return [resultText(Buffer.byteLength(text) <= room ? text : cutToFit(text, room))];
}

/** How a text would stand in structured content: as a string, or as the value that it spells. */
function formsOf(text: string): string[] {
  try {
    return [JSON.stringify(text), JSON.stringify(JSON.parse(text))];
  } catch {
    return [JSON.stringify(text)];
  }
}

/** Some servers repeat a file in their structured content, where a model would pay for its base64 as text. */
function withoutData(json: string, blocks: readonly JsonObject[]): Json {
  const attached = new Set(blocks.map(dataOf).filter((data) => data && data.length >= MIN_DATA_LENGTH));
  return JSON.parse(json, (_, value) => (attached.has(value) ? "[attached]" : value));
}

function textFile(text: string): Attachment {
  return { mediaType: "text/plain", data: Buffer.from(text).toString("base64") };
}
