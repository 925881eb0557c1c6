import type { Tool as SdkTool } from "ai";
import type { Attachment, CallResult, ModelProvider } from "../gateway/api/index.js";
import {
  ASSISTANT_FILLER,
  asWords,
  orStandIn,
  pdfName,
  placeOf,
  sourceLabel,
} from "../gateway/api/showing.js";
import type { Link } from "./step.js";
import type { ModelRequest } from "./types.js";

type Message = ModelRequest["prompt"][number];
type UserPart = Extract<Message, { role: "user" }>["content"][number];
type ModelOutput = Awaited<ReturnType<NonNullable<SdkTool["toModelOutput"]>>>;

/** A result as the SDK keeps it in a history. */
export function modelOutputOf({
  result,
  attachments,
}: Pick<CallResult, "result" | "attachments">): ModelOutput {
  const text = orStandIn(result);
  if (!attachments) return { type: "text", value: text };
  const files = attachments.map(({ mediaType, data, name }) => ({
    type: "file" as const,
    mediaType,
    data: { type: "data" as const, data },
    filename: name,
  }));
  return { type: "content", value: [{ type: "text", text }, ...files] };
}

/** Moves the files that this model cannot take in a result. The SDK would write their base64 into its text. */
export function withFilesPlaced(message: Message, { host }: Link, model: string): Message[] {
  if (message.role !== "tool") return [message];
  const after: UserPart[] = [];
  let needsAssistant = false;
  const content = message.content.map((part) => {
    if (part.type !== "tool-result" || part.output.type !== "content" || !host.findTool(part.toolName))
      return part;
    const value = part.output.value.flatMap((item): typeof item | [] => {
      if (item.type !== "file" || item.data.type !== "data") return item;
      const { data } = item.data;
      const file: Attachment = {
        mediaType: item.mediaType,
        data: typeof data === "string" ? data : Buffer.from(data).toString("base64"),
        name: item.filename,
      };
      const place = placeOf(host.info.provider as ModelProvider, model, file);
      // The SDK's provider packages drop or mislabel text files.
      if (!place || place.kind === "text") return { type: "text", text: asWords(file) };
      const named = place.kind === "pdf" ? { ...item, filename: pdfName(file) } : item;
      if (place.side === "inside") return named;
      needsAssistant ||= place.needsAssistant === true;
      after.push({ type: "text", text: sourceLabel(part.toolName, part.toolCallId) }, named);
      return [];
    });
    const texts = value.flatMap((item) => (item.type === "text" ? item.text : []));
    const isText = texts.length === value.length;
    return {
      ...part,
      output: isText ? { type: "text" as const, value: texts.join("\n\n") } : { ...part.output, value },
    };
  });
  const placed: Message[] = [{ ...message, content }];
  if (needsAssistant) placed.push({ role: "assistant", content: [{ type: "text", text: ASSISTANT_FILLER }] });
  return after.length > 0 ? [...placed, { role: "user", content: after }] : placed;
}
