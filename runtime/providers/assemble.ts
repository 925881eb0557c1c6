import { isBytes } from "../core/built-ins.js";
import { isObject } from "../core/json.js";
import { checkStreamLimit } from "./blocks.js";
import type { Fields } from "./fields.js";
import type { OnText } from "./protocol.js";
import { protocolFor } from "./protocols.js";
import type { ModelProvider, ProviderResponse, ProviderStream } from "./types.js";

/** Whether this is a stream of events, as opposed to a whole response. */
export function isStream(value: unknown): boolean {
  return eventsOf(value) !== undefined;
}

/**
 * Reads a stream to its end and gives the whole response as plain JSON. If the stream ends early, or the signal
 * fires first, the response has no end reason and its calls never run. If the stream throws, so does this.
 */
export async function assemble<P extends ModelProvider>(
  provider: P,
  stream: ProviderStream<P>,
  { onText, signal }: { onText?: OnText | undefined; signal?: AbortSignal | undefined } = {},
): Promise<ProviderResponse<P>> {
  const assembler = protocolFor(provider).assembler((text) => {
    if (text !== "") onText?.(text);
  });
  const events = eventsOf(stream);
  if (!events) throw wrongStream(provider, "This cannot be iterated");
  let isOver = false;
  const consume = async (): Promise<void> => {
    let count = 0;
    let characters = 0;
    let recognised = false;
    for await (const event of events) {
      if (isOver) return;
      if (!isObject(event) || isBytes(event)) throw wrongStream(provider, "An event is not decoded");
      characters += sizeOf(event, MEASURED_DEPTH);
      checkStreamLimit("events", ++count);
      checkStreamLimit("characters", characters);
      if (assembler.add(event)) recognised = true;
    }
    if (count > 0 && !recognised) throw wrongStream(provider, "None of its events is of a known type");
  };
  await (signal ? untilAborted(consume(), signal) : consume());
  isOver = true;
  return assembler.finish() as ProviderResponse<P>;
}

/** Events that have arrived already are still read. A stream that shares the signal throws, which is no fault. */
function untilAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => void setImmediate(resolve);
    if (signal.aborted) giveUp();
    else signal.addEventListener("abort", giveUp);
    work
      .then(resolve, (error) => (signal.aborted ? resolve() : reject(error)))
      .finally(() => signal.removeEventListener("abort", giveUp));
  });
}

function eventsOf(value: unknown): AsyncIterable<unknown> | Iterable<unknown> | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (Symbol.asyncIterator in value || Symbol.iterator in value) return value as Iterable<unknown>;
  return eventsOf((value as Fields).stream);
}

const MEASURED_DEPTH = 16;

function sizeOf(value: unknown, depth: number): number {
  if (typeof value === "string" || isBytes(value)) return value.length;
  let size = 1;
  if (typeof value === "object" && depth > 0) {
    for (const key in value) size += 1 + sizeOf((value as Fields)[key], depth - 1);
  }
  return size;
}

function wrongStream(provider: ModelProvider, problem: string): TypeError {
  return new TypeError(
    `Not a stream of the provider "${provider}". ${problem}. Pass the awaited stream that the SDK returned, ` +
      "and check that the provider matches the API that was called.",
  );
}
