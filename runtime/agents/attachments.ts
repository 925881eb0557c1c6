import type {
  AgentInputItem,
  protocol,
  ToolOutputFileContent,
  ToolOutputImage,
  ToolOutputText,
} from "@openai/agents";
import { FilePlacer, type PartForm } from "../frameworks/attachments.js";
import type { Attachment, CallResult } from "../gateway/api/index.js";
import { ASSISTANT_FILLER, asWords, orStandIn, pdfName, placeOf } from "../gateway/api/showing.js";
import type { TaskHost } from "../gateway/host.js";
import { isResult } from "./history.js";

type Output = ToolOutputText | ToolOutputImage | ToolOutputFileContent;
type Part = protocol.ToolCallStructuredOutput;

/** What a tool returns to the SDK. */
export function outputOf({ result, attachments }: CallResult): string | Output[] {
  const text = orStandIn(result);
  return attachments ? [{ type: "text", text }, ...attachments.map(fileOutput)] : text;
}

/** The SDK's results hold what those of the Responses API do: images and PDFs. */
function fileOutput(file: Attachment): Output {
  const { mediaType, data } = file;
  const kind = placeOf("openai", undefined, file)?.kind;
  if (kind === "image") return { type: "image", image: { data, mediaType } };
  if (kind === "pdf") return { type: "file", file: { data, mediaType, filename: pdfName(file) } };
  return { type: "text", text: asWords(file) };
}

const FORM: PartForm<Part> = {
  fileOf(part) {
    const url = part.type === "input_image" ? part.image : part.type === "input_file" && part.file;
    const [head, mediaType] = (typeof url === "string" && /^data:([^;,]+);base64,/.exec(url)) || [];
    const name = part.type === "input_file" ? part.filename : undefined;
    return head && mediaType ? { mediaType, data: String(url).slice(head.length), name } : undefined;
  },
  text: (text) => ({ type: "input_text", text }),
  named: (part, filename) => (part.type === "input_file" ? { ...part, filename } : part),
};

/** Moves the files that this model cannot take in a result. The SDK would drop them. */
export function withFilesPlaced(
  history: readonly AgentInputItem[],
  host: TaskHost,
  model: string | undefined,
): AgentInputItem[] {
  const placed: AgentInputItem[] = [];
  let placer = new FilePlacer(host, model, FORM);
  for (const [index, item] of history.entries()) {
    if (isResult(item) && Array.isArray(item.output) && host.findTool(item.name)) {
      const parts = placer.place(item.output, item.name, item.callId);
      const texts = parts.flatMap((part) => (part.type === "input_text" ? part.text : []));
      placed.push({ ...item, output: texts.length === parts.length ? texts.join("\n\n") : parts });
    } else placed.push(item);
    const next = history[index + 1];
    if (placer.after.length === 0 || (next && isResult(next))) continue;
    if (placer.needsAssistant) placed.push(assistantMessage(ASSISTANT_FILLER));
    placed.push({ role: "user", content: placer.after });
    placer = new FilePlacer(host, model, FORM);
  }
  return placed;
}

export function assistantMessage(text: string): protocol.AssistantMessageItem {
  return {
    type: "message",
    role: "assistant",
    status: "completed",
    content: [{ type: "output_text", text }],
  };
}
