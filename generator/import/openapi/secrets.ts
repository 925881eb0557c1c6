import { anyOf, phrases, wordsOf } from "../../words/words.js";
import { asText } from "../as-text.js";
import { listedValues, type Merged, said, typeOf } from "./merge.js";

/** Each matches the end of a field's name, as `wordsOf` spells it. */
const SECRET = new RegExp(
  `(?:^| )${anyOf(`password, passwd, pwd, passphrase, secret(?: key)?, (?:api|private|access|signing|encryption|stream) ?key,
    (?:access|auth|api|bearer|refresh|session|oauth|bot|reset|id|webhook|subject|actor|security) token, jwt, assertion, authorization, credential,
    connection (?:string|uri), otp, cvv(?: 2)?, cvc(?: 2)?, security code, card (?:number|no), pan, cryptogram, iban, bank account number, ssn,
    social security number`)}$`,
);
const MARKS_A_PLACE = phrases("pag(?:e|es|ing|ination), next, cursor, continu\\w+, sync\\w*, idempoten\\w+");
const OF_A_CARD = /cv[cv]|security_?code|expiry|exp_?month/i;

/** Whether a field holds a credential or card data. `siblings` are the names of the fields beside it. */
export function isSecret(name: string, field: Merged, siblings: Iterable<string>): boolean {
  if (said(field, "format") === "password") return true;
  const type = typeOf(field);
  if (type === "boolean" || type === "object" || listedValues(field)) return false;
  const words = wordsOf(name).join(" ");
  const prose = asText(said(field, "description") ?? "");
  if (SECRET.test(words) || /^(an?|the) connection string\b/i.test(prose)) return true;
  if (words === "number") return [...siblings].some((sibling) => OF_A_CARD.test(sibling));
  const mayOpen =
    words === "token" || (said(field, "writeOnly") === true && /\b(token|key|pin|code)$/.test(words));
  return mayOpen && type !== "integer" && !MARKS_A_PLACE.test(prose);
}
