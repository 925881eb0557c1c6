/** A request that cannot be carried out as it was made. The message says why, and what to do instead. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}
