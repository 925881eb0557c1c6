import {
  AIMessage,
  type BaseMessage,
  type ContentBlock,
  HumanMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { FilePlacer, type PartForm } from "../frameworks/attachments.js";
import type { Attachment } from "../gateway/api/index.js";
import { ASSISTANT_FILLER, sourceLabel } from "../gateway/api/showing.js";
import type { TaskHost } from "../gateway/host.js";
import { grouped } from "./history.js";
import { noteOf, withNote } from "./note.js";
import { isFromResponsesApi } from "./reading.js";
import { answerIn } from "./results.js";

type Part = string | Attachment;

const FORM: PartForm<Part> = {
  fileOf: (part) => (typeof part === "string" ? undefined : part),
  text: (text) => text,
  named: (part, name) => ({ ...(part as Attachment), name }),
};

/** A history as the model is sent it: results in the order of their calls, with their attachments. */
export function promptFor(messages: readonly BaseMessage[], host: TaskHost): BaseMessage[] {
  return grouped(messages).flatMap(([first, ...results]) => {
    const note = noteOf(first);
    if (!note) return [first, ...results];
    // Some providers pair calls and results by position.
    const placeOf = (id = ""): number => note.order.indexOf(id);
    results.sort((a, b) => placeOf(a.tool_call_id) - placeOf(b.tool_call_id));
    const tool_calls = (first as AIMessage).tool_calls?.toSorted((a, b) => placeOf(a.id) - placeOf(b.id));
    const placer = new FilePlacer(host, note.turn.model, FORM);
    const isAnthropic = host.info.provider === "anthropic";
    const blockOf = isAnthropic ? anthropicBlock : commonBlock;
    // Only these two packages are known to keep the files in a result.
    const inner = isAnthropic
      ? anthropicBlock
      : isFromResponsesApi(first as AIMessage)
        ? responsesBlock
        : undefined;
    const placed: BaseMessage[] = results.map((result) => withFiles(result, placer, inner));
    if (placer.needsAssistant) placed.push(new AIMessage(ASSISTANT_FILLER));
    if (placer.after.length > 0) placed.push(new HumanMessage({ content: placer.after.map(blockOf) }));
    return [withNote(first as AIMessage, note, { tool_calls }), ...placed];
  });
}

function withFiles(
  result: ToolMessage,
  placer: FilePlacer<Part>,
  blockOf: ((part: Part) => ContentBlock) | undefined,
): ToolMessage {
  const attachments = answerIn(result)?.attachments;
  if (!attachments) return result;
  const { id, name = "", tool_call_id, status } = result;
  const parts = placer.place([result.text, ...attachments], name, tool_call_id);
  const text = parts.filter((part) => typeof part === "string").join("\n\n");
  const files = parts.filter((part) => typeof part !== "string");
  if (!blockOf) placer.after.push(...files.flatMap((file) => [sourceLabel(name, tool_call_id), file]));
  const content = blockOf && files.length > 0 ? [text, ...files].map(blockOf) : text;
  return new ToolMessage({ id, name, tool_call_id, status, content });
}

/** For this API, LangChain writes any other kind of block into the result's text. */
function responsesBlock(part: Part): ContentBlock {
  if (typeof part === "string") return { type: "input_text", text: part };
  return part.mediaType.startsWith("image/")
    ? { type: "input_image", image_url: dataUrl(part) }
    : { type: "input_file", file_data: dataUrl(part), filename: part.name };
}

/** This package sends a common block for a file twice. */
function anthropicBlock(part: Part): ContentBlock {
  const isDocument = typeof part !== "string" && !part.mediaType.startsWith("image/");
  return isDocument ? { type: "file", mimeType: part.mediaType, data: part.data } : commonBlock(part);
}

function commonBlock(part: Part): ContentBlock {
  if (typeof part === "string") return { type: "text", text: part };
  const { mediaType, data, name: filename } = part;
  if (mediaType.startsWith("image/")) return { type: "image_url", image_url: { url: dataUrl(part) } };
  const type = mediaType.startsWith("audio/") ? "audio" : "file";
  return { type, source_type: "base64", mime_type: mediaType, data, metadata: { filename } };
}

function dataUrl({ mediaType, data }: Attachment): string {
  return `data:${mediaType};base64,${data}`;
}
