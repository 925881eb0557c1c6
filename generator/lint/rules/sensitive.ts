import { anyOf, named, phrases, wordSet } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, eachTool, type Fault, type Hit, onName, type Rule } from "../rule.js";

/** Each matches the end of a field's name, as `wordsOf` spells it. */
const CREDENTIAL =
  anyOf(`(?:api|access|secret|subscription) ?key, (?:client|api|app) secret, authori[sz]ation,
  (?:access|auth|api|bearer|oauth|bot|server|account|session) ?token`);
const SECRET =
  anyOf(`${CREDENTIAL}, password, passwd, passphrase, passcode, secret, (?:private|signing|encryption) key,
  credential, refresh token, jwt, cookie, pin, otp, (?:verification|security|recovery) code, cvv, cvc, connection string`);
const PERSONAL =
  anyOf(`e ?mail(?: address)?, (?:tele)?phone(?: number)?, ssn, (?:social security|passport|card|account) number,
  (?:tax|national) id, iban, date of birth, birth ?(?:date|day), dob, (?:first|last|given|family|sur) ?name,
  (?:home|postal|street|billing|shipping|delivery) address, street, salary, diagnosis`);
const endsIn = (pattern: string): RegExp => new RegExp(`(?:^| )${pattern}$`);
const KINDS = Object.entries({ "a secret": endsIn(SECRET), "personal data": endsIn(PERSONAL) });
const IS_CREDENTIAL = endsIn(CREDENTIAL);

function faultOf(field: Field): Fault | undefined {
  const { tool, name, words, leaf, schema } = field;
  if (field.sensitive || !leaf || leaf.kind === "boolean" || field.enumerated) return undefined;
  if (leaf.kind === "object" && leaf.properties.some((property) => property.schema.sensitive))
    return undefined;
  const labels = [words.join(" "), (leaf.kind === "string" && leaf.format) || ""];
  const [kind] = KINDS.find(([, pattern]) => labels.some((label) => pattern.test(label))) ?? [];
  if (!kind) return undefined;
  const use = tool.places.use(schema);
  return {
    ...onName(field),
    message: `\`${name}\` holds ${kind}, but is not marked \`x-sensitive\`.`,
    remedy: "Add `x-sensitive: true`.",
    field: name,
    fix:
      tool.places.written(use, "x-sensitive") === undefined
        ? { set: "x-sensitive", value: true, in: use }
        : undefined,
  };
}

function credentialIn({ words }: Field): string | undefined {
  return IS_CREDENTIAL.exec(words.join(" "))?.[0].trim();
}

const BARE = /^(?:token|key)$/;
const AUTHENTICATES = phrases(
  "auth(?:entication|ori[sz]ation)?, authenticat\\w+, bearer, oauth, (?:api|access) token",
);
/** A tool with one of these in its name works on credentials, or hands them out. */
const OF_CREDENTIALS = wordSet("token key secret credential auth authenticate oauth login session");

export const modelSuppliedSecret: Rule = {
  name: "model-supplied-secret",
  reason: `A model does not have the credential for the service behind a tool. It makes one up, or asks the user to
    paste one into the conversation.`,
  wrong:
    "input:\n  required: [api_key]\n  properties: { api_key: { type: string, description: Your API key. } }",
  right: "order_id: { type: string, description: Id of the order. }",
  ofSet: true,
  check(set) {
    const returned = new Set(set.tools.flatMap(({ outputs }) => outputs.map(credentialIn)));
    // A key that nearly every tool takes, and none requires, is not what they work on.
    const keyed = set.tools.filter(({ fields }) =>
      fields.some((one) => BARE.test(one.path) && !one.required),
    );
    const isEverywhere = keyed.length > Math.max(20, set.tools.length * 0.8);
    return eachField((field) => {
      const { name, depth, required, leaf, description, tool } = field;
      const credential = credentialIn(field);
      const isCredential =
        (required && (credential || (BARE.test(name) && AUTHENTICATES.test(description.english)))) ||
        (BARE.test(name) && !description.text && isEverywhere);
      if (!isCredential || depth > 1 || leaf?.kind !== "string") return undefined;
      const isIssued = credential && returned.has(credential);
      if (isIssued || tool.words.some((word) => OF_CREDENTIALS.has(word))) return undefined;
      return {
        ...onName(field),
        message: `\`${name}\` is a credential that the model must supply.`,
        remedy: "Remove it, and have the code add it from its own configuration.",
        kind: name,
      };
    })(set);
  },
  sumUp(hits) {
    const { message, remedy } = hits[0] as Hit;
    return { message: `${message.slice(0, -1)} to ${named(hits.map(({ tool }) => tool.name))}.`, remedy };
  },
};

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
