import { UsageError } from "../diagnostics/usage-error.js";

/** What to print for a thrown value. Only a fault in toolc itself gets a stack trace. */
export function describeFailure(error: unknown): string {
  const refusedBySystem = error instanceof Error && "syscall" in error;
  if (error instanceof UsageError || refusedBySystem) return `toolc: ${error.message}`;
  return `toolc failed, through no fault of yours. Please report this:\n${error instanceof Error ? error.stack : error}`;
}
