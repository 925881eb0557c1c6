import { assemble } from "./assemble.js";
import type { Reading } from "./protocol.js";
import { MODEL_APIS, protocolFor } from "./protocols.js";
import type { ModelProvider } from "./types.js";

/**
 * Reads a whole response, or a list of a stream's events, that a framework has fetched. The framework chooses the
 * API, which need not be the `likely` one. Undefined if it is none of these.
 */
export async function readAny(raw: unknown, likely: ModelProvider): Promise<Reading | undefined> {
  const isStream = Array.isArray(raw);
  if (!raw || (isStream && raw.length === 0)) return undefined;
  for (const provider of new Set([likely, ...MODEL_APIS])) {
    try {
      const reading = protocolFor(provider).read(isStream ? await assemble(provider, raw) : raw);
      // A whole response says why it ended. One that does not may only resemble this API's.
      if (isStream || reading.reason !== undefined || reading.ending !== "incomplete") return reading;
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
  }
  return undefined;
}
