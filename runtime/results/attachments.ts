import type { Attachment, NewAttachment } from "../core/executor.js";
import type { JsonObject } from "../core/json.js";
import { fileOf, isServerContent, mediaTypeOf, type ServerContent } from "./content.js";

/** The fewest that a provider takes in one message. */
const MAX_ATTACHMENTS = 20;
const MAX_NAME_LENGTH = 200;

export interface AttachmentFault {
  code: "INVALID_OUTPUT" | "RESULT_TOO_LARGE";
  /** For the application. It quotes nothing that was attached. */
  reason: string;
}

/** What one run has given `ctx.attach`. A fault is kept, not thrown: in a write that would make the outcome unknown. */
export class Attachments {
  readonly list: Attachment[] = [];
  /** The content of an MCP backend's result, with the file of each block that has one. */
  content: { block: JsonObject; file: Attachment | undefined }[] | undefined;
  fault: AttachmentFault | undefined;
  readonly #declared: readonly string[];
  readonly #maxBytes: number;
  #bytes = 0;

  constructor(declared: readonly string[], maxBytes: number) {
    this.#declared = declared;
    this.#maxBytes = maxBytes;
  }

  add(given: NewAttachment | ServerContent): void {
    if (!isServerContent(given)) this.#addFile(given);
    else {
      this.content = given.blocks.map((block) => {
        const file = fileOf(block);
        return { block, file: file && this.#addFile(file) };
      });
    }
  }

  #addFile(given: NewAttachment): Attachment | undefined {
    const read = this.fault ?? this.#read(given ?? {});
    if ("code" in read) this.fault = read;
    else this.list.push(read);
    return "code" in read ? undefined : read;
  }

  #read({ mediaType: written, data, name }: Partial<NewAttachment>): Attachment | AttachmentFault {
    const mediaType = mediaTypeOf(written);
    if (!mediaType || !this.#declared.some((range) => isInRange(mediaType, range))) {
      const declared = this.#declared.join(", ") || "none";
      return invalid(`its \`mediaType\` is not among the contract's \`attachments\` (${declared})`);
    }
    if (typeof data !== "string" && !ArrayBuffer.isView(data))
      return invalid("its `data` is not bytes or base64");
    this.#bytes += Buffer.byteLength(data, "base64");
    if (this.#bytes > this.#maxBytes || this.list.length === MAX_ATTACHMENTS) {
      const reason = `a call may attach ${MAX_ATTACHMENTS} files, of ${this.#maxBytes} bytes in all (\`limits.attachmentBytes\`)`;
      return { code: "RESULT_TOO_LARGE", reason };
    }
    const bytes =
      typeof data === "string"
        ? Buffer.from(data, "base64")
        : Buffer.from(data.buffer, data.byteOffset, data.byteLength);
    const base64 = bytes.toString("base64");
    // Decoding skips what it cannot read, so plain text would arrive as noise.
    if (typeof data === "string" && base64 !== data.replace(/[\r\n]/g, ""))
      return invalid("a string as `data` must be base64; give text as `Buffer.from(text)`");
    if (bytes.length === 0) return invalid("its `data` is empty");
    return {
      mediaType,
      data: base64,
      ...(name && { name: String(name).slice(0, MAX_NAME_LENGTH).toWellFormed() }),
    };
  }
}

function isInRange(mediaType: string, range: string): boolean {
  return (
    range === mediaType ||
    range === "*/*" ||
    (range.endsWith("/*") && mediaType.startsWith(range.slice(0, -1)))
  );
}

function invalid(reason: string): AttachmentFault {
  return { code: "INVALID_OUTPUT", reason };
}
