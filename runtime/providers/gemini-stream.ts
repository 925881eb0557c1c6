import { isObject } from "../core/json.js";
import { checkStreamLimit } from "./blocks.js";
import { append, type Fields, fieldsOf, listOf, textOf, update, without } from "./fields.js";
import { PartialArguments } from "./gemini-partial-arguments.js";
import type { Assembler, OnText } from "./protocol.js";

export function isContentResponse({
  candidates,
  promptFeedback,
  usageMetadata,
  responseId,
}: Fields): boolean {
  return Array.isArray(candidates) || Boolean(promptFeedback ?? usageMetadata ?? responseId);
}

/** Any other reason is a bad ending, which nothing later undoes. */
const PROVISIONAL_REASONS: unknown[] = [
  undefined,
  null,
  "",
  "FINISH_REASON_UNSPECIFIED",
  "CONTINUATION",
  "STOP",
];

export class ContentAssembler implements Assembler {
  readonly #response: Fields = {};
  readonly #candidate: Fields = {};
  readonly #parts: Fields[] = [];
  readonly #onText: OnText;
  /** The call whose arguments are still arriving. Its `willContinue` stays until it ends soundly. */
  #open: { part: Fields; call: Fields; partial: PartialArguments } | undefined;

  constructor(onText: OnText) {
    this.#onText = onText;
  }

  add(chunk: Fields): boolean {
    update(this.#response, chunk, "candidates", "sdkHttpResponse");
    for (const candidate of listOf(chunk.candidates)) {
      if (candidate.index) continue;
      for (const part of listOf(fieldsOf(candidate.content).parts)) this.#addPart(part);
      const isFinal = !PROVISIONAL_REASONS.includes(this.#candidate.finishReason);
      update(this.#candidate, candidate, "content", ...(isFinal ? ["finishReason"] : []));
    }
    return isContentResponse(chunk) || Boolean(chunk.error);
  }

  finish(): object {
    const candidate: Fields = { ...this.#candidate, content: { role: "model", parts: this.#parts } };
    if (this.#response.error) candidate.finishReason = "OTHER";
    return { ...this.#response, candidates: [candidate] };
  }

  #addPart(part: Fields): void {
    if (isObject(part.functionCall)) {
      // An ending vouches only for the calls that came before it.
      if (this.#candidate.finishReason === "STOP") delete this.#candidate.finishReason;
      this.#addCall(part, part.functionCall);
      return;
    }
    const last = this.#parts.at(-1);
    if (last && isBareText(last) && isBareText(part) && !last.thought === !part.thought) {
      append(last, "text", part.text);
    } else if (!isBareText(part) || part.text !== "") this.#push({ ...part });
    if (!part.thought) this.#onText(textOf(part.text));
  }

  #addCall(part: Fields, piece: Fields): void {
    const inPieces = Boolean(piece.willContinue ?? piece.partialArgs);
    if (piece.name || piece.args || !this.#open) {
      this.#open = undefined;
      if (!inPieces) {
        if (piece.name || piece.args) this.#push(part);
        return;
      }
      const partial = new PartialArguments(piece.args);
      const call = { args: partial.value, willContinue: true };
      this.#open = { part: this.#push({ functionCall: call }), call, partial };
    }
    const { part: whole, call, partial } = this.#open;
    update(whole, part, "functionCall");
    update(call, piece.name ? piece : without(piece, "name"), "args", "partialArgs", "willContinue");
    for (const entry of listOf(piece.partialArgs)) partial.add(entry);
    if (piece.willContinue) return;
    if (partial.isSound) delete call.willContinue;
    this.#open = undefined;
  }

  #push(part: Fields): Fields {
    checkStreamLimit("blocks", this.#parts.push(part));
    return part;
  }
}

/** A part with anything more, such as a signature, must go back exactly as it came. */
function isBareText(part: Fields): boolean {
  return (
    typeof part.text === "string" && Object.keys(part).every((key) => key === "text" || key === "thought")
  );
}
