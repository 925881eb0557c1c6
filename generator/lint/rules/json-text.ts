import { NEGATION } from "../../words/vocabulary.js";
import { leadUpTo, phrases, quote } from "../../words/words.js";
import { eachField, onName, onWords, type Rule } from "../rule.js";

const JSON_TEXT =
  phrases(`JSON[- ](?:\\w+ )?(?:string|text|encoded|formatted|serialized|serialised|object|array|list|blob|document|payload|dict\\w*|map|body|representation)s?,
  (?:stringified|stringify)(?: JSON)?, seriali[sz]ed (?:object|array|list|map), (?:object|array|list)(?: \\w+){0,3} (?:encoded|seriali[sz]ed) (?:as|to|in|into) (?:a )?(?:string|text), (?:pass|send|give|provide|write) JSON, (?:serialized|serialised|encoded|escaped|valid|raw)(?: (?:as|in|to|into))?(?: an?)? JSON, json\\.dumps, (?<=\\()JSON(?=\\)),
  (?:as|in|of|containing|holding)(?: an?)? JSON, ^JSON (?:with|of|for|containing|holding|that|describing)`);
export const JSON_SAMPLE = /\{\s*\\?["']\w+\\?["']\s*:/;
/** Text that may happen to be JSON, or that is about JSON. */
const NOT_JSON =
  phrases(`(?:yaml|xml|csv|html|markdown|text|string)(?:,| or| and|/) ?(?:in )?json, json(?:,| or| and|/) ?(?:an? )?(?:yaml|xml|csv|html|markdown|plain|text),
  json ?(?:path|pointer), (?<=,\\s)or an? json, (?:path|url) (?:to|of), (?:on|of|into|from|within|against) the json, (?:return|output|respon|sav)\\w* .{0,30}(?:as|in) json`);

export const jsonInString: Rule = {
  name: "json-in-string",
  reason: "JSON inside a string must be escaped twice, and no schema checks it.",
  wrong: "filter: { type: string, description: A JSON object with the status to look for. }",
  right: `
    filter:
      type: object
      description: What to look for.
      properties:
        status: { type: string, enum: [open, closed], description: State of the ticket. }`,
  check: eachField((field) => {
    const { leaf, description, name, words, tool } = field;
    if (
      leaf?.kind !== "string" ||
      field.enumerated ||
      ["path", "file", "url", "format", "filename"].includes(words.at(-1) ?? "")
    )
      return undefined;
    const remedy = "Declare it as an object or an array, with its fields in the schema.";
    const text = description.english;
    const match = JSON_TEXT.exec(text) ?? JSON_SAMPLE.exec(text);
    if (match && !NOT_JSON.test(text) && !NEGATION.test(leadUpTo(text, match.index)))
      return {
        ...onWords(description, match[0]),
        message: `\`${name}\` is a string that holds JSON: ${quote(match[0])}.`,
        remedy,
      };
    const isDeclared = (): boolean =>
      tool.places.written(tool.places.use(field.schema), "contentMediaType") === "application/json";
    return words.includes("json") || isDeclared()
      ? { ...onName(field), message: `\`${name}\` is a string that holds JSON.`, remedy }
      : undefined;
  }),
};
