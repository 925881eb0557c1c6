import { parsedOrText, pieceOf } from "./arguments.js";
import { Blocks } from "./blocks.js";
import { append, type Fields, fieldsOf, listOf, textOf, update } from "./fields.js";
import type { Assembler, OnText } from "./protocol.js";

interface Draft {
  block: Fields;
  json: string;
  citations: unknown[];
}

export class MessagesAssembler implements Assembler {
  readonly #message: Fields = { type: "message", role: "assistant" };
  readonly #usage: Fields = {};
  readonly #drafts = new Blocks<Draft>();
  readonly #onText: OnText;
  #opening: Fields[] | undefined;
  #stopped = false;
  #failed = false;

  constructor(onText: OnText) {
    this.#onText = onText;
  }

  add(event: Fields): boolean {
    switch (event.type) {
      case "message_start":
        // Two messages in one stream are a retry spliced onto a broken attempt.
        if (this.#opening) this.#failed = true;
        this.#opening = listOf(fieldsOf(event.message).content);
        update(this.#message, event.message);
        update(this.#usage, fieldsOf(event.message).usage);
        break;
      case "content_block_start":
        this.#onText(textOf(this.#open(event.index, { ...fieldsOf(event.content_block) }).block.text));
        break;
      case "content_block_delta":
        this.#addDelta(event.index, fieldsOf(event.delta));
        break;
      case "message_delta":
        update(this.#message, event, "type", "delta", "usage");
        update(this.#message, event.delta);
        update(this.#usage, event.usage);
        break;
      case "message_stop":
        this.#stopped = true;
        break;
      case "error":
        this.#failed = true;
        update(this.#message, event, "type");
        break;
      default:
        return event.type === "ping" || event.type === "content_block_stop";
    }
    return true;
  }

  finish(): object {
    // The SDK's stream helper fills the opening message in as it goes, with input that it has repaired.
    const opening = (this.#opening ?? []).filter((_, index) => !this.#drafts.at(index));
    const reason = this.#stopped ? (this.#message.stop_reason ?? null) : null;
    return {
      ...this.#message,
      content: [...opening, ...this.#drafts.all.map(toBlock)],
      stop_reason: this.#failed ? "error" : reason,
      usage: this.#usage,
    };
  }

  #open(index: unknown, block: Fields): Draft {
    this.#stopped = false;
    return this.#drafts.open(index, { block, json: "", citations: [] });
  }

  #addDelta(index: unknown, delta: Fields): void {
    let draft = this.#drafts.at(index);
    if (delta.type === "input_json_delta") {
      if (!draft || !textOf(draft.block.type).endsWith("tool_use")) {
        draft = this.#open(index, { type: "tool_use", id: "", name: "", input: {} });
      }
      draft.json += pieceOf(delta.partial_json);
    } else if (delta.type === "text_delta") {
      append((draft ?? this.#open(index, { type: "text" })).block, "text", delta.text);
      this.#onText(textOf(delta.text));
    } else if (!draft) return;
    else if (delta.type === "thinking_delta") append(draft.block, "thinking", delta.thinking);
    else if (delta.type === "signature_delta") append(draft.block, "signature", delta.signature);
    else if (delta.type === "citations_delta") draft.citations.push(delta.citation);
    else if (delta.type === `${draft.block.type}_delta`) update(draft.block, delta, "type");
  }
}

function toBlock({ block, json, citations }: Draft): Fields {
  if (json !== "") block.input = parsedOrText(json);
  if (citations.length > 0) block.citations = [...listOf(block.citations), ...citations];
  return block;
}
