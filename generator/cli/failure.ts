import { UsageError } from "../diagnostics/usage-error.js";

/** A message may quote a misplaced argument, and a ledger's URL may hold a password anywhere in it. */
const URL_SECRET = /(postgres\w*:\/\/)(?!user:password@)\S*[^\s".,]/gi;

/** What to print for a thrown value. Only a fault in toolc itself gets a stack trace. */
export function describeFailure(error: unknown): string {
  const refusedBySystem = error instanceof Error && "syscall" in error;
  if (error instanceof UsageError || refusedBySystem)
    return `toolc: ${error.message.replace(URL_SECRET, "$1...")}`;
  return `toolc failed, through no fault of yours. Please report this:\n${error instanceof Error ? error.stack : error}`;
}
