import { Blocks } from "./blocks.js";
import { append, type Fields, fieldsOf, listOf, textOf, update } from "./fields.js";
import type { Assembler, OnText } from "./protocol.js";

interface Draft {
  index: unknown;
  item: Fields;
  text: string;
  done?: true;
  orphan?: true;
}

export class ResponsesAssembler implements Assembler {
  readonly #response: Fields = {};
  readonly #drafts = new Blocks<Draft>();
  readonly #indexById = new Map<unknown, unknown>();
  readonly #onText: OnText;
  #status: unknown = "in_progress";
  #finalItems: Fields[] = [];

  constructor(onText: OnText) {
    this.#onText = onText;
  }

  add(event: Fields): boolean {
    const index = this.#indexOf(event);
    switch (event.type) {
      case "response.created":
      case "response.queued":
      case "response.in_progress":
        update(this.#response, event.response);
        break;
      case "response.output_item.added":
        this.#drafts.open(index, { index, item: { ...fieldsOf(event.item) }, text: "" });
        break;
      case "response.output_item.done": {
        const open = this.#drafts.at(index);
        const draft = open && !open.done ? open : this.#drafts.open(index, { index, item: {}, text: "" });
        draft.item = { ...fieldsOf(event.item) };
        draft.done = true;
        break;
      }
      case "response.function_call_arguments.delta":
        append(this.#callAt(index), "arguments", event.delta);
        break;
      case "response.function_call_arguments.done":
        this.#callAt(index).arguments = textOf(event.arguments);
        break;
      case "response.output_text.delta": {
        const draft = this.#drafts.at(index);
        if (draft) draft.text += textOf(event.delta);
        this.#onText(textOf(event.delta));
        break;
      }
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        this.#end(event.type.slice("response.".length), fieldsOf(event.response));
        break;
      case "error":
        this.#end("failed", {
          error: event.error ?? { code: event.code ?? null, message: textOf(event.message) },
        });
        break;
      default:
        return textOf(event.type).startsWith("response.");
    }
    return true;
  }

  finish(): object {
    const drafts = this.#drafts.all;
    // The terminal event has the last word, but some proxies leave its output empty.
    const lost = drafts.filter(({ orphan, done, index }) => orphan && !done && !this.#isFinalCall(index));
    const final = withStreamedReasoning(this.#finalItems, drafts);
    const output = final.length > 0 ? [...final, ...lost.map(toItem)] : drafts.map(toItem);
    return { ...this.#response, status: this.#status, output };
  }

  /** Proxies leave `output_index` out of some events, and give only the item's id. llama.cpp's is the call's. */
  #indexOf({ output_index: index, item_id: itemId, item }: Fields): unknown {
    const id = itemId ?? fieldsOf(item).id ?? fieldsOf(item).call_id;
    if (index === undefined || index === null) return this.#indexById.get(id) ?? id;
    if (item && id) this.#indexById.set(id, index);
    return index;
  }

  #end(status: string, response: Fields): void {
    update(this.#response, response);
    this.#finalItems = listOf(response.output);
    if (this.#status !== "failed")
      this.#status = status === "completed" ? (response.status ?? status) : status;
  }

  #isFinalCall(index: unknown): boolean {
    const item = typeof index === "number" ? this.#finalItems[index] : undefined;
    return item?.type === "function_call";
  }

  #callAt(index: unknown): Fields {
    const draft = this.#drafts.at(index);
    if (draft?.item.type === "function_call") return draft.done ? {} : draft.item;
    const item = { type: "function_call", call_id: "", name: "", arguments: "" };
    return this.#drafts.open(index, { index, item, text: "", orphan: true }).item;
  }
}

/** The terminal event encrypts the reasoning anew, or leaves it out. OpenAI says to send back that of the item's own. */
function withStreamedReasoning(finalItems: readonly Fields[], drafts: readonly Draft[]): Fields[] {
  const encrypted = new Map<unknown, unknown>();
  for (const { done, item } of drafts) {
    if (done && item.id && item.encrypted_content) encrypted.set(item.id, item.encrypted_content);
  }
  return finalItems.map((item) =>
    item.type === "reasoning" && encrypted.has(item.id)
      ? { ...item, encrypted_content: encrypted.get(item.id) }
      : item,
  );
}

function toItem({ item, text, done }: Draft): Fields {
  if (done) return item;
  const content = text === "" ? {} : { content: [{ type: "output_text", text, annotations: [] }] };
  return { ...item, ...content, status: "incomplete" };
}
