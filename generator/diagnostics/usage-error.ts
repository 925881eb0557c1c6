import { nearest } from "../../runtime/values/nearest.js";

const MAX_LISTED = 20;

/** A request that cannot be carried out as it was made. The message says why, and what to do instead. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}

/** For a command, option, provider or tool that does not exist: names the nearest, or else the few there are. */
export function unknownName(kind: string, written: string, known: readonly string[]): UsageError {
  const meant = nearest(written, known);
  const choices = known.length <= MAX_LISTED ? ` The ${kind}s are: ${known.join(", ")}.` : "";
  return new UsageError(
    `Unknown ${kind} "${written}".${meant === undefined ? choices : ` Did you mean "${meant}"?`}`,
  );
}
