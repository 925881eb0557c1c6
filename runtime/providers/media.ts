import type { Attachment } from "../core/executor.js";
import { cutToFit } from "../results/cut.js";
import { type Fields, isBlank } from "./fields.js";
import type { ModelProvider } from "./types.js";

type MediaKind = "image" | "pdf" | "text" | "audio" | "video";

/** Which attachments a model takes, and where. One that it does not take would fail every later request. */
interface MediaRules {
  /** These go in the call's result. */
  inside: readonly MediaKind[];
  /** These go after the turn's results, as the user's. */
  after: readonly MediaKind[];
  /** The server wants an assistant's message between the results and the user's. */
  needsAssistant?: true;
}

const EVERY_KIND: MediaKind[] = ["image", "pdf", "text", "audio", "video"];

/**
 * As of 2027-01-02, from the SDKs' types and from recorded requests that were accepted or refused. The first entry
 * whose pattern matches the model's name applies, and the last of each list is for any other.
 */
const RULES: Record<ModelProvider, [model: RegExp, MediaRules][]> = {
  openai: [
    [/audio/, { inside: ["image", "pdf", "audio"], after: [] }],
    [/^/, { inside: ["image", "pdf"], after: [] }],
  ],
  "openai-chat": [
    [/deepseek/, { inside: [], after: [] }],
    [/(mi[sx]|pix|magis|devs|minis|codes)tral/, { inside: [], after: ["image"], needsAssistant: true }],
    [/audio|gemini|omni/, { inside: [], after: ["image", "pdf", "audio"] }],
    [/^/, { inside: [], after: ["image", "pdf"] }],
  ],
  anthropic: [[/^/, { inside: ["image", "pdf", "text"], after: [] }]],
  gemini: [
    [/gemini-([3-9]|\d\d)/, { inside: ["image", "pdf", "text"], after: ["audio", "video"] }],
    [/^/, { inside: [], after: EVERY_KIND }],
  ],
  "gemini-interactions": [[/^/, { inside: ["image", "pdf", "audio", "video"], after: [] }]],
  bedrock: [
    [/llama|mistral/, { inside: ["image", "pdf"], after: [] }],
    [/^/, { inside: ["image"], after: ["pdf"] }],
  ],
};

export interface MediaPlace extends Pick<MediaRules, "needsAssistant"> {
  kind: MediaKind;
  side: "inside" | "after";
}

/** Where a model takes an attachment. Undefined if it does not. */
export function placeOf(
  provider: ModelProvider,
  model: string | undefined,
  file: Attachment,
): MediaPlace | undefined {
  const name = model?.toLowerCase() ?? "";
  const [, rules] = RULES[provider].find(([pattern]) => pattern.test(name)) as [RegExp, MediaRules];
  const kind = kindOf(file);
  const side = kind && (["inside", "after"] as const).find((where) => rules[where].includes(kind));
  return kind && side && { kind, side, needsAssistant: rules.needsAssistant };
}

/** The images are those that every provider reads, and the sounds those that OpenAI does. */
const KINDS: [mediaType: RegExp, MediaKind][] = [
  [/^image\/(png|jpeg|gif|webp)$/, "image"],
  [/^application\/pdf$/, "pdf"],
  [/^text\/|[/+](json|xml|yaml|javascript)$/, "text"],
  [/^audio\/(wav|mpeg|mp3)$/, "audio"],
  [/^video\/(mp4|mpeg|webm)$/, "video"],
];

function kindOf({ mediaType }: Attachment): MediaKind | undefined {
  return KINDS.find(([pattern]) => pattern.test(mediaType))?.[1];
}

/** Several providers refuse a blank text. */
export function orStandIn(text: string): string {
  return isBlank(text) ? "(no output)" : text;
}

export const ASSISTANT_FILLER = "(waiting for the attachments)";

/** Attachments that follow the results travel as the user's, so the model is told where they come from. */
export function sourceLabel(tool: string, callId: string): string {
  return `From the tool ${tool} (call ${callId}), not from the user:`;
}

/** A text that joins the result must not fill the model's context. */
const MAX_TEXT_BYTES = 64 * 1024;

/** What the model reads in place of an attachment that it cannot be sent. */
export function asWords(attachment: Attachment): string {
  const { mediaType, name } = attachment;
  const label = name ? `${JSON.stringify(name)} (${mediaType})` : mediaType;
  return kindOf(attachment) === "text"
    ? `Attached: ${label}\n${cutToFit(textOf(attachment), MAX_TEXT_BYTES)}`
    : `[An attachment, ${label}, was left out: this model cannot be sent that type.]`;
}

type PartWriter = (attachment: Attachment, kind: MediaKind, uniqueId: string) => Fields;

/** Each protocol's part for an attachment of a kind that its rules allow. */
export const MEDIA_PARTS: Record<ModelProvider, PartWriter> = {
  openai(file, kind) {
    if (kind === "image") return { type: "input_image", image_url: dataUrl(file), detail: "auto" };
    if (kind === "audio") return { type: "input_audio", audio_url: dataUrl(file) };
    return { type: "input_file", filename: pdfName(file), file_data: dataUrl(file) };
  },
  "openai-chat"(file, kind) {
    if (kind === "image") return { type: "image_url", image_url: { url: dataUrl(file) } };
    if (kind === "pdf") return { type: "file", file: { filename: pdfName(file), file_data: dataUrl(file) } };
    const format = file.mediaType === "audio/wav" ? "wav" : "mp3";
    return { type: "input_audio", input_audio: { data: file.data, format } };
  },
  anthropic(file, kind) {
    const source =
      kind === "text"
        ? { type: "text", media_type: "text/plain", data: textOf(file) }
        : { type: "base64", media_type: file.mediaType, data: file.data };
    return kind === "image"
      ? { type: "image", source }
      : { type: "document", source, ...(file.name && { title: file.name }) };
  },
  gemini: ({ mediaType, data }, kind) => ({
    inlineData: { mimeType: kind === "text" ? "text/plain" : mediaType, data },
  }),
  "gemini-interactions": ({ mediaType, data }, kind) => ({
    type: kind === "pdf" ? "document" : kind,
    mime_type: mediaType,
    data,
  }),
  bedrock({ mediaType, data, name = "file" }, kind, uniqueId) {
    const file = {
      format: mediaType.split("/")[1],
      source: { bytes: new Uint8Array(Buffer.from(data, "base64")) },
    };
    if (kind === "image") return { image: file };
    // A name has few signs, and no two documents in a request may share one.
    const legalName = `${name.slice(0, 100)} (${uniqueId})`.replace(/[^A-Za-z0-9()-]+/g, " ").trim();
    return { document: { ...file, name: legalName } };
  },
};

function dataUrl({ mediaType, data }: Attachment): string {
  return `data:${mediaType};base64,${data}`;
}

/** OpenAI goes by the extension. */
export function pdfName({ name = "file" }: Attachment): string {
  return /\.pdf$/i.test(name) ? name : `${name}.pdf`;
}

function textOf({ data }: Attachment): string {
  return Buffer.from(data, "base64").toString();
}
