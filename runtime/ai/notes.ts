import type { JsonObject } from "../gateway/api/index.js";
import type { CallPart, NotePart } from "./types.js";

// What the adapter must remember from one request to the next, as `custom` parts of the model's messages. Those are
// the only parts that `useChat` keeps whole. They never reach a provider, and a client may have changed them.

/** A response of which some calls wait. Those that are held are in no other part. */
export interface Pause {
  ticket: string;
  /** The ids of all the response's calls. */
  order: string[];
  /** The calls that wait or are held, with what their provider wants back. */
  calls: Pick<CallPart, "toolCallId" | "providerMetadata">[];
}

interface Notes {
  pause: Pause;
  /** By call id, what the model was told where that is more than the output, which is all that a UI message keeps. */
  told: Record<string, string>;
}

interface AnyPart {
  type: string;
  kind?: string;
  providerOptions?: Record<string, unknown> | undefined;
}

export function noteOf<Kind extends keyof Notes>(kind: Kind, note: Notes[Kind]): NotePart {
  const toolc = JSON.parse(JSON.stringify(note)) as JsonObject;
  return { type: "custom", kind: `toolc.${kind}`, providerMetadata: { toolc } };
}

export function isNote({ type, kind }: AnyPart): boolean {
  return type === "custom" && kind?.startsWith("toolc.") === true;
}

export function findNote<Kind extends keyof Notes>(
  kind: Kind,
  message: { content: string | readonly AnyPart[] } | undefined,
): Notes[Kind] | undefined {
  if (typeof message?.content !== "object") return undefined;
  const part = message.content.find((candidate) => candidate.kind === `toolc.${kind}`);
  return part?.providerOptions?.toolc as Notes[Kind] | undefined;
}
