import type { CallItem } from "./types.js";

// What the adapter must remember of a call travels in its `providerData`, which a saved state and a session keep.
// The SDK sends that object to the provider, but never its `type`. So a note is kept there, and cannot leak through
// another agent's model after a handoff.

/** A response of which some calls wait, or are held. */
export interface Pause {
  ticket: string;
  /** The ids of all the response's calls. */
  order: string[];
  /** The calls that the SDK has not been given yet. */
  held: CallItem[];
}

interface Note {
  pause?: Pause;
  /** What the model called, where the SDK was given a refusal in its place. */
  name?: string;
}

export function noteOf({ providerData }: CallItem): Note {
  return providerData?.type?.toolc ?? {};
}

export function withNote(call: CallItem, note: Note): CallItem {
  return { ...call, providerData: { ...call.providerData, type: { toolc: { ...noteOf(call), ...note } } } };
}

/** The call as the model made it. */
export function withoutNote(call: CallItem): CallItem {
  const { type, ...providerData } = call.providerData ?? {};
  return type?.toolc ? { ...call, name: noteOf(call).name ?? call.name, providerData } : call;
}
