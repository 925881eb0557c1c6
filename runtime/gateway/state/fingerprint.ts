import { randomUUID } from "node:crypto";
import { digest } from "../../ledger/keys.js";
import type { SaltRecord } from "../../ledger/records.js";
import { Transaction } from "../../ledger/transaction.js";
import type { Services } from "./services.js";

const SALT_KEY = "shared:salt";

/** The salt never changes. Calls come in runs from one principal, so the latest fingerprint is kept too. */
const known = new WeakMap<Services, { salt: string; principal?: string; fingerprint?: string }>();

/** What stands for a principal in events. Without the ledger's salt, nobody can try ids against it. */
export async function loadFingerprint(services: Services, principal: string): Promise<string> {
  const last = known.get(services) ?? { salt: await loadSalt(services) };
  if (last.fingerprint && last.principal === principal) return last.fingerprint;
  const fingerprint = digest(last.salt, principal);
  known.set(services, { salt: last.salt, principal, fingerprint });
  return fingerprint;
}

function loadSalt({ ledger }: Services): Promise<string> {
  const transaction = new Transaction(ledger);
  return transaction.run([SALT_KEY], () => {
    const found = transaction.get("shared", SALT_KEY) as SaltRecord | undefined;
    if (found) return found.salt;
    const salt = randomUUID();
    transaction.put("shared", SALT_KEY, "", { salt });
    return salt;
  });
}
