import { userInfo } from "node:os";
import { checkSignature, type Signature } from "../../../runtime/ledger/refusal.js";
import { UsageError } from "../../diagnostics/usage-error.js";

export const BY_OPTION = {
  type: "string",
  requiresArg: true,
  describe: "Who decided, for the record",
  defaultDescription: "your login name",
} as const;

export const NOTE_OPTION = { type: "string", requiresArg: true, describe: "Why, for the record" } as const;

export function signatureOf(by: string | undefined, note: string | undefined): Signature {
  const signature = { by: by ?? loginName(), note };
  checkSignature(signature);
  return signature;
}

function loginName(): string {
  try {
    return userInfo().username;
  } catch {
    throw new UsageError("This account has no login name. Say who decided with --by <name>.");
  }
}
