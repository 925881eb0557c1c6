import { getOwn, setOwn } from "../core/json.js";
import { append, type Fields, fieldsOf, joinText, listOf, textOf, update } from "./fields.js";
import { ChatCalls } from "./openai-chat-calls.js";
import { StreamEnding } from "./openai-chat-ending.js";
import { joinReasoning } from "./openai-chat-reasoning.js";
import type { Assembler, OnText } from "./protocol.js";

const TEXTS = ["content", "refusal", "reasoning", "reasoning_content", "reasoning_text"];
/** The objects that arrive in pieces, with those of their fields that are joined. */
const PIECES: Record<string, string[]> = { function_call: ["arguments"], audio: ["data", "transcript"] };

export class ChatAssembler implements Assembler {
  readonly #response: Fields = {};
  readonly #choice: Fields = { index: 0 };
  readonly #message: Fields = { role: "assistant", content: null };
  readonly #calls = new ChatCalls();
  readonly #ending = new StreamEnding();
  readonly #onText: OnText;

  constructor(onText: OnText) {
    this.#onText = onText;
  }

  add(chunk: Fields): boolean {
    const { id, model } = this.#response;
    update(this.#response, chunk, "choices", "obfuscation");
    // Azure's filter reports come in chunks with a blank id and model.
    update(this.#response, { id: id || undefined, model: model || undefined });
    for (const choice of listOf(chunk.choices)) if (!choice.index) this.#addChoice(choice);
    if (listOf(chunk.choices).length === 0) this.#ending.addTrailer(chunk);
    if (chunk.error) this.#ending.fail();
    return Array.isArray(chunk.choices) || Boolean(chunk.error);
  }

  finish(): object {
    const { calls, areClosed } = this.#calls.finish();
    const message = { ...this.#message };
    if (calls.length > 0) message.tool_calls = calls;
    if (Array.isArray(message.reasoning_details)) {
      message.reasoning_details = joinReasoning(listOf(message.reasoning_details));
    }
    const choice = { ...this.#choice, message, finish_reason: this.#ending.reason(areClosed) };
    return { ...this.#response, object: "chat.completion", choices: [choice] };
  }

  #addChoice(choice: Fields): void {
    update(this.#choice, choice, "delta", "logprobs");
    const delta = fieldsOf(choice.delta);
    for (const key of Object.keys(delta)) if (key !== "tool_calls") this.#addField(key, delta[key]);
    this.#onText(textOf(delta.content) || joinText(listOf(delta.content)));
    const fragments = listOf(delta.tool_calls);
    for (const fragment of fragments) this.#calls.add(fragment);
    this.#ending.addChoice(choice, fragments.length > 0);
  }

  #addField(key: string, value: unknown): void {
    const message = this.#message;
    const earlier = getOwn(message, key);
    const joined = getOwn(PIECES, key);
    if (value === null || value === undefined) return;
    if (Array.isArray(value) || Array.isArray(earlier)) {
      const list = Array.isArray(earlier) ? earlier : asParts(earlier);
      for (const item of asParts(value)) list.push(item);
      setOwn<unknown>(message, key, list);
    } else if (joined) {
      const whole = { ...fieldsOf(earlier) };
      const piece = fieldsOf(value);
      update(whole, piece, ...joined);
      for (const field of joined) append(whole, field, piece[field]);
      message[key] = whole;
    } else if (TEXTS.includes(key)) append(message, key, value);
    else setOwn<unknown>(message, key, value);
  }
}

/** A server may send one field as text in some chunks and as a list of parts in others. */
function asParts(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return textOf(value) === "" ? [] : [{ type: "text", text: value }];
}
