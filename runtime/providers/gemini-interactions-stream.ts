import { parsedOrText, pieceOf } from "./arguments.js";
import { Blocks } from "./blocks.js";
import { append, type Fields, fieldsOf, joinText, listOf, textOf, update } from "./fields.js";
import type { Assembler, OnText } from "./protocol.js";

interface Draft {
  step: Fields;
  json: string;
  /** The step's `content`, or a thought's `summary`. */
  parts: Fields[];
}

const CONTENT_TYPES: unknown[] = ["text", "image", "audio", "video", "document"];

export class InteractionAssembler implements Assembler {
  readonly #interaction: Fields = {};
  readonly #drafts = new Blocks<Draft>();
  readonly #onText: OnText;
  #status = "in_progress";
  #finalSteps: Fields[] = [];

  constructor(onText: OnText) {
    this.#onText = onText;
  }

  add(event: Fields): boolean {
    switch (event.event_type) {
      case "interaction.created":
        update(this.#interaction, event.interaction);
        break;
      case "step.start": {
        const { step, parts } = this.#open(event.index, { ...fieldsOf(event.step) });
        if (step.type === "model_output") this.#onText(joinText(parts));
        break;
      }
      case "step.delta":
        this.#addDelta(event.index, fieldsOf(event.delta));
        break;
      case "interaction.completed":
        update(this.#interaction, event.interaction);
        this.#finalSteps = listOf(fieldsOf(event.interaction).steps);
        this.#setStatus(textOf(fieldsOf(event.interaction).status));
        break;
      case "error":
        this.#interaction.errors = [event.error ?? {}];
        this.#setStatus("failed");
        break;
      default:
        return /^(interaction|step)\./.test(textOf(event.event_type));
    }
    return true;
  }

  finish(): object {
    const streamed = this.#drafts.all.map(toStep);
    const steps = this.#finalSteps.length > 0 ? withStreamedCalls(this.#finalSteps, streamed) : streamed;
    return { ...this.#interaction, status: this.#status, steps };
  }

  #setStatus(status: string): void {
    if (this.#status !== "failed") this.#status = status;
  }

  #open(index: unknown, step: Fields): Draft {
    this.#setStatus("in_progress");
    const parts: Fields[] = [];
    for (const part of listOf(step.content ?? step.summary)) addPart(parts, part);
    return this.#drafts.open(index, { step, json: "", parts });
  }

  #addDelta(index: unknown, delta: Fields): void {
    let draft = this.#drafts.at(index);
    if (delta.type === "arguments_delta") {
      if (!draft || !textOf(draft.step.type).endsWith("_call")) {
        draft = this.#open(index, { type: "function_call", id: "", name: "", arguments: {} });
      }
      draft.json += pieceOf(delta.arguments);
    } else if (CONTENT_TYPES.includes(delta.type)) {
      draft ??= this.#open(index, { type: "model_output" });
      addPart(draft.parts, delta);
      if (draft.step.type === "model_output") this.#onText(textOf(delta.text));
    } else if (!draft) return;
    else if (delta.type === "thought_summary") addPart(draft.parts, fieldsOf(delta.content));
    else if (delta.type === "thought_signature") append(draft.step, "signature", delta.signature);
    else if (delta.type === draft.step.type) update(draft.step, delta);
    else if (delta.annotations) annotate(draft.parts.at(-1) ?? {}, delta.annotations);
  }
}

function addPart(parts: Fields[], part: Fields): void {
  const last = parts.at(-1);
  if (last?.type === "text" && part.type === "text") append(last, "text", part.text);
  else if (part.type) parts.push(structuredClone(part));
}

function annotate(part: Fields, annotations: unknown): void {
  const list = Array.isArray(part.annotations) ? part.annotations : [];
  for (const annotation of listOf(annotations)) list.push(annotation);
  part.annotations = list;
}

function toStep({ step, json, parts }: Draft): Fields {
  if (json !== "") step.arguments = parsedOrText(json);
  if (parts.length > 0) step[step.type === "thought" ? "summary" : "content"] = parts;
  return step;
}

/** The final event's arguments have been through a parser that hides faults, so the streamed ones count. */
function withStreamedCalls(finalSteps: Fields[], streamed: Fields[]): Fields[] {
  const broken = new Map<unknown, unknown>();
  for (const step of streamed) if (typeof step.arguments === "string") broken.set(step.id, step.arguments);
  return finalSteps.map((step) =>
    step.type === "function_call" && broken.has(step.id) ? { ...step, arguments: broken.get(step.id) } : step,
  );
}
