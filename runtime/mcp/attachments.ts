import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import type { ContentBlock } from "@modelcontextprotocol/server";
import type { Attachment } from "../gateway/api/index.js";
import { wellFormed } from "./well-formed.js";

const TEXTUAL = /^text\/|[/+](?:json|xml|yaml)$/;

/** SVG goes as text: clients pass an image on to their provider, and none takes that kind. */
export function attachmentBlock({ mediaType: mimeType, data, name, block }: Attachment): ContentBlock {
  if (block) return wellFormed(block) as ContentBlock;
  const isTextual = TEXTUAL.test(mimeType);
  if (mimeType.startsWith("image/") && !isTextual) return { type: "image", data, mimeType };
  if (mimeType.startsWith("audio/")) return { type: "audio", data, mimeType };
  // Clients may keep resources by URI, so different contents never share one.
  const digest = createHash("sha256").update(data).digest("hex").slice(0, 16);
  const uri = `attachment://${digest}/${encodeURIComponent(name ?? "")}`;
  const bytes = isTextual ? Buffer.from(data, "base64") : undefined;
  return {
    type: "resource",
    resource:
      bytes && isUtf8(bytes) ? { uri, mimeType, text: bytes.toString() } : { uri, mimeType, blob: data },
  };
}
