import type { Tool as SdkTool } from "ai";
import { FilePlacer, type PartForm } from "../frameworks/attachments.js";
import type { CallResult } from "../gateway/api/index.js";
import { ASSISTANT_FILLER, orStandIn } from "../gateway/api/showing.js";
import type { Link } from "./step.js";
import type { ModelRequest } from "./types.js";

type Message = ModelRequest["prompt"][number];
type UserPart = Extract<Message, { role: "user" }>["content"][number];
type ModelOutput = Awaited<ReturnType<NonNullable<SdkTool["toModelOutput"]>>>;
type ResultPart = Extract<Extract<Message, { role: "tool" }>["content"][number], { type: "tool-result" }>;
type OutputPart = Extract<ResultPart["output"], { type: "content" }>["value"][number];

const FORM: PartForm<OutputPart> = {
  fileOf(part) {
    if (part.type !== "file" || part.data.type !== "data") return undefined;
    const { data } = part.data;
    return {
      mediaType: part.mediaType,
      data: typeof data === "string" ? data : Buffer.from(data).toString("base64"),
      name: part.filename,
    };
  },
  text: (text) => ({ type: "text", text }),
  named: (part, filename) => (part.type === "file" ? { ...part, filename } : part),
};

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
  const placer = new FilePlacer(host, model, FORM);
  const content = message.content.map((part) => {
    if (part.type !== "tool-result" || part.output.type !== "content" || !host.findTool(part.toolName))
      return part;
    const value = placer.place(part.output.value, part.toolName, part.toolCallId);
    const texts = value.flatMap((item) => (item.type === "text" ? item.text : []));
    const isText = texts.length === value.length;
    return {
      ...part,
      output: isText ? { type: "text" as const, value: texts.join("\n\n") } : { ...part.output, value },
    };
  });
  const placed: Message[] = [{ ...message, content }];
  if (placer.needsAssistant)
    placed.push({ role: "assistant", content: [{ type: "text", text: ASSISTANT_FILLER }] });
  const after = placer.after as UserPart[];
  return after.length > 0 ? [...placed, { role: "user", content: after }] : placed;
}
