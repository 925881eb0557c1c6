import { randomUUID } from "node:crypto";
import type { Fields } from "../providers/fields.js";
import type { Ending } from "../providers/protocol.js";

/** What a scripted model says in one turn. */
export interface Script {
  /** The response's id. Default: a new one, as from a real provider. */
  id?: string;
  /** The model that the response names. Default: "scripted". */
  model?: string;
  /** Sent first, signed, in the provider's own form. */
  reasoning?: string;
  /** What it says to the user. */
  text?: string;
  /** The tools that it calls, in order. */
  calls?: readonly ScriptedCall[];
  /** Default: "calls" if there are any, else "finished". A stream that is "incomplete" lacks its last event. */
  end?: Ending;
  /** The provider's own end reason, in place of the one that `end` picks. */
  reason?: string;
}

/** One call, exactly as a model sends it. `encodeCall` makes one from an input. */
export interface ScriptedCall {
  /** Default: made from the response's id. */
  id?: string;
  /** The name that the provider was shown, which may differ from the contract's. */
  name: string;
  /** A value, or a string for the very text to send, which need not be JSON. Default: `{}`. */
  arguments?: unknown;
}

/** A script with everything filled in. */
export interface Turn {
  id: string;
  model: string;
  reasoning: string;
  signature: string;
  text: string;
  calls: { id: string; name: string; text: string }[];
  /** Undefined if the response never ended. */
  reason: string | undefined;
}

export interface Scripter {
  reasons: Partial<Record<Ending, string>>;
  whole(turn: Turn): Fields;
  stream(turn: Turn, split: (text: string) => string[]): Fields[];
}

export function toTurn(script: Script, provider: string, reasons: Scripter["reasons"]): Turn {
  const { id = randomUUID().replaceAll("-", ""), model = "scripted", reasoning = "", text = "" } = script;
  const calls = (script.calls ?? []).map(({ arguments: sent = {}, ...call }, index) => ({
    id: call.id ?? `call_${id}_${index}`,
    name: call.name,
    text: typeof sent === "string" ? sent : JSON.stringify(sent),
  }));
  const end = script.end ?? (calls.length > 0 ? "calls" : "finished");
  const reason = script.reason ?? reasons[end];
  if (reason === undefined && end !== "incomplete") {
    const possible = [...Object.keys(reasons), "incomplete"].join(", ");
    throw new TypeError(`A response of "${provider}" cannot end as "${end}". It can end as: ${possible}.`);
  }
  const signature = Buffer.from(`signed:${reasoning}`).toString("base64");
  return { id, model, reasoning, signature, text, calls, reason };
}
