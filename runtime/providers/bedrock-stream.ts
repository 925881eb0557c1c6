import { isObject } from "../core/json.js";
import { parsedOrText, pieceOf } from "./arguments.js";
import { toBuffer } from "./bedrock-bytes.js";
import { Blocks } from "./blocks.js";
import { append, type Fields, fieldsOf, listOf, textOf, update } from "./fields.js";
import type { Assembler, OnText } from "./protocol.js";

interface Draft {
  /** The member of the content block's union. */
  kind: string;
  fields: Fields;
  text: string;
  /** A text's citations, or a result's content. */
  items: unknown[];
  bytes: Buffer[];
}

const KINDS = ["text", "toolUse", "reasoningContent", "toolResult", "image"];

export class ConverseAssembler implements Assembler {
  readonly #response: Fields = {};
  readonly #drafts = new Blocks<Draft>();
  readonly #onText: OnText;
  #reason: unknown;
  #exception: string | undefined;

  constructor(onText: OnText) {
    this.#onText = onText;
  }

  add(event: Fields): boolean {
    const { contentBlockStart, contentBlockDelta, messageStop } = event;
    if (isObject(contentBlockDelta)) {
      this.#addDelta(contentBlockDelta.contentBlockIndex, fieldsOf(contentBlockDelta.delta));
    } else if (isObject(contentBlockStart)) {
      const start = fieldsOf(contentBlockStart.start);
      const kind = KINDS.find((name) => start[name]);
      if (kind) update(this.#open(contentBlockStart.contentBlockIndex, kind).fields, start[kind]);
    } else if (isObject(messageStop)) {
      this.#reason = messageStop.stopReason;
      update(this.#response, messageStop, "stopReason");
    } else if (event.metadata) update(this.#response, event.metadata);
    else if (event.messageStart) {
      // Two messages in one stream are a retry spliced onto a broken attempt.
      if (this.#drafts.all.length > 0) this.#exception ??= "error";
    } else if (!event.contentBlockStop) {
      const exception = Object.keys(event).find((key) => key.endsWith("Exception") && event[key]);
      this.#exception ??= exception;
      return exception !== undefined;
    }
    return true;
  }

  finish(): object {
    const message = { role: "assistant", content: this.#drafts.all.map(toBlock) };
    const response = { ...this.#response, output: { message } };
    update(response, { stopReason: this.#exception ?? this.#reason });
    return response;
  }

  #open(index: unknown, kind: string): Draft {
    this.#reason = undefined;
    return this.#drafts.open(index, { kind, fields: {}, text: "", items: [], bytes: [] });
  }

  /** Text and reasoning have no start event. Arguments without one become a call without a name. */
  #addDelta(index: unknown, delta: Fields): void {
    const kind = delta.citation ? "text" : KINDS.find((name) => delta[name] !== undefined);
    if (!kind) return;
    const open = this.#drafts.at(index);
    const draft = open?.kind === kind ? open : this.#open(index, kind);
    const piece = fieldsOf(delta[kind]);
    if (kind === "text") {
      if (delta.citation) draft.items.push(delta.citation);
      draft.text += textOf(delta.text);
      this.#onText(textOf(delta.text));
    } else if (kind === "toolResult") {
      for (const item of listOf(delta.toolResult)) draft.items.push(item);
    } else {
      draft.text += pieceOf(piece.input ?? piece.text);
      if (piece.signature) append(draft.fields, "signature", piece.signature);
      const { bytes = piece.redactedContent } = fieldsOf(piece.source);
      if (bytes) draft.bytes.push(toBuffer(bytes));
      else if (kind === "image") update(draft.fields, piece);
    }
  }
}

function toBlock({ kind, fields, text, items, bytes }: Draft): Fields {
  const base64 = Buffer.concat(bytes).toString("base64");
  switch (kind) {
    case "toolUse":
      return { toolUse: { ...fields, input: text === "" ? (fields.input ?? {}) : parsedOrText(text) } };
    case "reasoningContent":
      return {
        reasoningContent: base64 ? { redactedContent: base64 } : { reasoningText: { text, ...fields } },
      };
    case "toolResult":
      return { toolResult: { ...fields, content: items } };
    case "image":
      return { image: base64 ? { ...fields, source: { bytes: base64 } } : fields };
    default:
      return items.length > 0 ? { citationsContent: { content: [{ text }], citations: items } } : { text };
  }
}
