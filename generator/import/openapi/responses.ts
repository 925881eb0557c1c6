import { STATUS_CODES } from "node:http";
import { essenceOf, formatOf } from "../../../runtime/core/http-binding.js";
import { kindOfStatus } from "../../../runtime/core/http-status.js";
import type { JsonObject } from "../../../runtime/core/json.js";
import { STOP_WORDS } from "../../words/vocabulary.js";
import { wordSet, wordsOf } from "../../words/words.js";
import { asText } from "../as-text.js";
import type { Located } from "../tool-list.js";
import { best, fileKind } from "./body.js";
import { type Description, member, members, textAt } from "./description.js";
import { attempt, type Operation } from "./operations.js";
import { capitalised, firstSentence } from "./prose.js";

/** The model can do nothing about credentials, and the gateway deals with the other two. */
const UNDECLARED = [401, 407, 408, 429];
const LONGEST_MESSAGE = 200;
const CORRECT = "Correct the arguments, as the details say.";
const REPAIRS: Record<number, string> = {
  404: "Check the ids, or look them up again.",
  409: "Read the current state, and call again only if that allows it.",
  412: "Read it again, and call with its current version.",
  413: "Send less.",
};
const NO_REPAIR = [402, 403, 410, 423, 451];
/** A message of only these words says no more than its status. */
const GENERIC = wordSet(`
  bad request requested response error client invalid valid validation validate failed failure found exist resource entity content
  specified given provided supplied parameter argument input body missing malformed well formed syntactically semantically incorrect violates
  schema problem reading understanding unprocessable process processed forbidden unauthorized authorization authorized insufficient permission
  access denied allowed method conflict action operation could performed perform business due unexpected occurred default user have complete
  cannot server id data unsupported media type acceptable returned exception parsing completed authenticated principal perform`);
const LEAD_IN =
  /^(?:returned|returns(?: an?)?(?: \S+)? error|an error is returned|occurs|thrown) (?:if|when) /i;

export interface Success {
  /** Of the JSON answers. */
  schemas: Located[];
  accept?: string;
  attachments?: string[];
}

export function successOf(description: Description, root: Located, operation: Operation): Success {
  const all = responsesOf(description, operation);
  const listed = all.filter(([status]) => status.startsWith("2"));
  const produced = members(member(operation, "produces") ?? member(root, "produces")).map(([, { value }]) =>
    asText(value),
  );
  const media = (
    listed.length > 0 ? listed : all.filter(([status]) => status === "default" && all.length === 1)
  ).flatMap(([, response]) => {
    const schema = member(response, "schema");
    const content = members(member(response, "content")).map(([type, one]) => ({
      type,
      schema: member(one, "schema"),
    }));
    const implied = textAt(schema, "type") === "file" ? "*/*" : "application/json";
    return schema ? (produced.length > 0 ? produced : [implied]).map((type) => ({ type, schema })) : content;
  });
  const isBytes = ({ type, schema }: (typeof media)[number]): boolean => {
    const target = attempt(() => description.follow(schema));
    const said = (key: string): string => (target && "value" in target ? textAt(target, key) : "");
    if (type.includes("*"))
      return schema === undefined
        ? !type.startsWith("*")
        : said("type") === "file" || /binary|byte/.test(said("format"));
    return fileKind(type) === "base64";
  };
  const files = media.filter(isBytes);
  const values = media.filter(
    (one) => !isBytes(one) && (formatOf(one.type) === "json" || one.type.includes("*")),
  );
  const schemas = new Map(
    values.flatMap(({ schema }) => (schema ? [[JSON.stringify(schema.value), schema] as const] : [])),
  );
  const types = [...new Set(media.map(({ type }) => type))];
  // Where a file is on offer beside JSON, the JSON is mostly a note that the file is not ready.
  const accepted = files.length > 0 ? types : [best(types) ?? []].flat();
  const offered = accepted.join(", ");
  const isUsual = /^(application\/json\b|\*\/\*$|$)/.test(offered) && files.length === 0;
  const accept = isUsual ? listedAccept(description, operation) : offered;
  // FastAPI says nothing of a download's answer, or that it is JSON of any shape.
  const isUndescribed =
    operation.method === "GET" &&
    listed.some(([status]) => status === "200") &&
    media.every(({ type, schema }) => formatOf(type) === "json" && JSON.stringify(schema?.value) === "{}");
  const fileTypes = isUndescribed ? ["*/*"] : files.map(({ type }) => essenceOf(type));
  return {
    schemas: [...schemas.values()],
    ...(accept && { accept }),
    ...(fileTypes.length > 0 && { attachments: attachmentsOf(fileTypes) }),
  };
}

/** An API that lists the values of `Accept` may refuse the usual one, which has a range too. */
function listedAccept(description: Description, { parameters }: Operation): string | undefined {
  const header = parameters.find((one) => one.in === "header" && /^accept$/i.test(one.name));
  const schema = header && attempt(() => description.follow(member(header, "schema") ?? header));
  const values = members(schema && "value" in schema ? member(schema, "enum") : undefined);
  return best(values.map(([, { value }]) => asText(value)).filter((type) => formatOf(type) === "json"));
}

/** Servers send a file's real type, whatever their description calls it. */
function attachmentsOf(types: readonly string[]): string[] {
  const ranges = types.map((type) =>
    /^(image|audio|video)\//.test(type) ? type.replace(/\/.*/, "/*") : "*/*",
  );
  if (types.every((type) => type === "application/pdf"))
    return ["application/pdf", "application/octet-stream"];
  return ranges.includes("*/*") ? ["*/*"] : [...new Set(ranges)];
}

/** The contract's `errors`: each documented refusal that says more than its status does. */
export function errorsOf(description: Description, operation: Operation): JsonObject {
  const errors: JsonObject = {};
  for (const [written, response] of responsesOf(description, operation)) {
    const status = Number(written);
    if (!/^4\d\d$/.test(written) || UNDECLARED.includes(status)) continue;
    const phrase = STATUS_CODES[status] ?? `Status ${status}`;
    const message = shortened(
      capitalised(firstSentence(textAt(response, "description")).replace(LEAD_IN, "")),
    );
    const known = new Set([written, ...wordsOf(phrase)]);
    if (wordsOf(message).every((word) => STOP_WORDS.has(word) || GENERIC.has(word) || known.has(word)))
      continue;
    const repair = NO_REPAIR.includes(status) ? undefined : (REPAIRS[status] ?? CORRECT);
    const code = phrase.toUpperCase().replace(/\W+/g, "_");
    errors[code] = { kind: kindOfStatus(status), status, message, ...(repair && { repair }) };
  }
  return errors;
}

function shortened(message: string): string {
  return message.length > LONGEST_MESSAGE
    ? `${message.slice(0, LONGEST_MESSAGE).replace(/\W*\s\S*$/, "")}...`
    : message;
}

/** An operation can do without a response that cannot be read. */
function responsesOf(description: Description, operation: Operation): [status: string, response: Located][] {
  return members(member(operation, "responses")).flatMap(([status, written]) => {
    const response = attempt(() => description.follow(written));
    return "value" in response ? [[status, response] as [string, Located]] : [];
  });
}
