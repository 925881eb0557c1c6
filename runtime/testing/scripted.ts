import { protocolFor } from "../providers/protocols.js";
import type { ModelProvider, ProviderEvent, ProviderResponse } from "../providers/types.js";
import { type Script, type Scripter, toTurn } from "./script.js";
import { anthropic } from "./script-anthropic.js";
import { bedrock } from "./script-bedrock.js";
import { gemini, geminiInteractions } from "./script-gemini.js";
import { openai, openaiChat } from "./script-openai.js";

const SCRIPTERS: Record<ModelProvider, Scripter> = {
  openai,
  "openai-chat": openaiChat,
  anthropic,
  gemini,
  "gemini-interactions": geminiInteractions,
  bedrock,
};

/** How a scripted stream is cut into events. */
export interface Chunking {
  /** The length of each piece of text or arguments, or lengths to take in turn. Default: 8. */
  chunk?: number | readonly number[];
}

/**
 * The whole response that the provider's SDK would return.
 *
 * @example
 * const calls = [encodeCall(task, "reserve", { sku: "A" })];
 * const turn = await task.handle(scriptedResponse("openai", { calls }));
 */
export function scriptedResponse<P extends ModelProvider>(provider: P, script: Script): ProviderResponse<P> {
  const { whole, reasons } = scripterFor(provider);
  return whole(toTurn(script, provider, reasons)) as ProviderResponse<P>;
}

/**
 * The events that the provider's SDK would yield. `task.handle` takes the list as it takes a stream.
 *
 * @example
 * const events = scriptedStream("anthropic", { calls }, { chunk: 3 });
 * const turn = await task.handle(events.slice(0, 4)); // The connection breaks.
 */
export function scriptedStream<P extends ModelProvider>(
  provider: P,
  script: Script,
  { chunk = 8 }: Chunking = {},
): ProviderEvent<P>[] {
  const lengths = [chunk].flat();
  if (lengths.length === 0 || !lengths.every((length) => length >= 1)) {
    throw new RangeError("`chunk` must be a length of at least 1, or a list of such lengths.");
  }
  const split = (text: string): string[] => {
    const pieces: string[] = [];
    for (let start = 0; start < text.length; ) {
      const end = start + (lengths[pieces.length % lengths.length] as number);
      pieces.push(text.slice(start, end));
      start = end;
    }
    return pieces;
  };
  const { stream, reasons } = scripterFor(provider);
  return stream(toTurn(script, provider, reasons), split) as ProviderEvent<P>[];
}

function scripterFor(provider: ModelProvider): Scripter {
  // Refuses an unknown provider in the gateway's own words.
  protocolFor(provider);
  return SCRIPTERS[provider];
}
