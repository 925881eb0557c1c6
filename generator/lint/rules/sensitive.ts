import { anyOf, phrases, quote, sentencesOf, wordsOf } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachTool, type Fault, onName, type Rule } from "../rule.js";

/** Each matches the end of a field's name, or the subject of its description, as `wordsOf` spells them. */
const SECRET =
  anyOf(`password, passwd, pwd, passphrase, passcode, secret(?: key)?, (?:api|private|access|signing|encryption|license|ssh|deploy) ?key, credential,
  (?:access|auth|api|bearer|refresh|session|oauth|bot|reset|login|deploy|admin|personal|git\\w*|registry|webhook) token, jwt, cookie, pin(?: code)?, otp, totp, mnemonic, seed phrase,
  (?:verification|security|one time|auth|mfa|fa|recovery|sms|access|door) code, security answer, cvv, cvc, connection string`);
const PERSONAL =
  anyOf(`e ?mail(?: address)?, (?:tele)?phone(?: number| no)?, mobile(?: number)?, ssn, social security(?: number)?, passport(?: number| no)?,
  (?:tax|national)(?: insurance| identification)? (?:id|number), (?:driver|driving)(?: s)? licen[cs]e(?: number| no)?, (?:licen[cs]e|insurance|policy|medical record) (?:number|no), symptom, medication, iban, (?:credit |debit )?card (?:number|no), credit card, pan,
  (?:bank )?account number, bank (?:account|detail), routing number, date of birth, birth ?(?:date|day), dob, (?:first|last|given|family|maiden|legal|sur) ?name,
  (?:home|postal|street|billing|shipping|mailing|delivery) address, street, salary, diagnosis, (?:medical|health) (?:history|record|condition|note), allergy`);
const OWNERS = anyOf(
  "driver, customer, recipient, patient, cardholder, card holder, employee, passenger, guest",
);
const KINDS: [string, RegExp][] = [
  ["a secret", new RegExp(`(?:^| )${SECRET}$`)],
  ["personal data", new RegExp(`(?:^| )(?:${PERSONAL}|${OWNERS}(?: s)?(?: full)? (?:name|address))$`)],
];

/** Personal only where the description says whose it is. */
const MAY_BE_PERSONAL = /^(?:address|home|postal code|postcode|zip(?: code)?|full name)$/;
const OF_PERSON = phrases(`${OWNERS}, person, billing, shipping, delivery, home, postal address`);

/** A token or a key is a secret if it opens something, unlike one that marks a page or names a record. */
const OPENS = phrases(
  "auth\\w*, secret, credentials?, grants?, lets, permits, unlocks, signs?, (?:log|sign)s? in, access",
);
const MARKS_A_PLACE = phrases(
  "pag(?:e|ing|ination), next, cursor, continu\\w+, public, idempoten\\w+, duplicat\\w+, retr\\w+, stor\\w+ .{0,40}under",
);

function faultOf(field: Field): Fault | undefined {
  const { tool, name, words, description, leaf, schema } = field;
  if (field.sensitive || !leaf || leaf.kind === "boolean" || "enum" in leaf) return undefined;
  const opening =
    sentencesOf(description.english)[0]?.split(
      / (?:of|for|to|that|which|used|as|on|in|from|with|sent)\b(?! birth)|[,(;]/,
    )[0] ?? "";
  const isAbout =
    ["id", "count", "type", "kind", "length", "path", "format"].includes(words.at(-1) ?? "") ||
    /^(?:whether|how|which|what|why)/i.test(opening);
  const isOfPerson = MAY_BE_PERSONAL.test(words.join(" ")) && OF_PERSON.test(description.english);
  const opens =
    leaf.kind === "string" &&
    /^(?:token|key)$/.test(words.at(-1) ?? "") &&
    OPENS.test(description.english) &&
    !MARKS_A_PLACE.test(`${words.join(" ")} ${description.english}`);
  const byName = isOfPerson
    ? KINDS[1]
    : opens
      ? KINDS[0]
      : KINDS.find(([, pattern]) => pattern.test(words.join(" ")));
  const byText =
    isAbout || leaf.kind === "object"
      ? undefined
      : KINDS.find(([, pattern]) => pattern.test(wordsOf(opening).join(" ")));
  const format =
    leaf.kind === "string" ? { email: KINDS[1], password: KINDS[0] }[leaf.format as "email"] : undefined;
  const [kind] = byName ?? format ?? byText ?? [];
  const isMarkedWithin =
    leaf.kind === "object" && leaf.properties.some((property) => property.schema.sensitive);
  if (!kind || isMarkedWithin) return undefined;
  return {
    ...onName(field),
    message: `\`${name}\` holds ${kind}${byName || format ? "" : `, ${quote(opening)}`}, but is not marked \`x-sensitive\`.`,
    remedy: "Add `x-sensitive: true`.",
    field: name,
    fix:
      tool.places.written(tool.places.use(schema), "x-sensitive") !== undefined
        ? undefined
        : { set: "x-sensitive", value: true, in: tool.places.use(schema) },
  };
}

export const unmarkedSensitive: Rule = {
  name: "unmarked-sensitive",
  preset: "strict",
  reason: "Only a field that is marked `x-sensitive` has its value kept out of error messages.",
  wrong: "password: { type: string, description: The account's password. }",
  right: "password: { type: string, x-sensitive: true, description: The account's password. }",
  fix: "adds `x-sensitive: true` in a contract.",
  check: eachTool(({ fields, outputs }) => {
    const faulted = new Set<Field | undefined>();
    return [...fields, ...outputs].flatMap((field) => {
      // Marking an object covers all that is in it.
      const fault = faulted.has(field.parent) ? undefined : faultOf(field);
      if (fault || faulted.has(field.parent)) faulted.add(field);
      return fault ?? [];
    });
  }),
};
