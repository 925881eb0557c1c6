import {
  _,
  Ajv2020,
  type Code,
  type CodeKeywordDefinition,
  type KeywordCxt,
  Name,
  type ValidateFunction,
} from "ajv/dist/2020.js";
import { stringify, ValueScope } from "ajv/dist/compile/codegen/index.js";
import standalone from "ajv/dist/standalone/index.js";
import type { Json } from "../../runtime/core/json.js";
import { typeOfFormat } from "../../runtime/values/formats.js";
import { compilePattern } from "../../runtime/values/pattern.js";
import type { JsonSchema } from "../../runtime/values/to-json-schema.js";
import { shortened } from "./shorten-check.js";

/** The `ValidatorHelpers` that generated code is given. */
const helpers = new Name("helpers");
const LONGEST_INLINE_ENUM = 24;

const keyword = (
  name: string,
  type: CodeKeywordDefinition["type"],
  fails: (cxt: KeywordCxt) => Code,
): CodeKeywordDefinition => ({
  keyword: name,
  ...(type && { type }),
  code: (cxt) => cxt.fail(fails(cxt)),
});

/**
 * ajv's own versions of these call `require`, and some give wrong answers: its `multipleOf` refuses 19.99 for
 * 0.01, and its deep equality throws on a key named `valueOf`.
 */
const KEYWORDS = [
  keyword(
    "minLength",
    "string",
    ({ data, schema }) => _`${data}.length < ${schema * 2} && ${helpers}.lengthOf(${data}) < ${schema}`,
  ),
  keyword(
    "maxLength",
    "string",
    ({ data, schema }) => _`${data}.length > ${schema} && ${helpers}.lengthOf(${data}) > ${schema}`,
  ),
  keyword("multipleOf", "number", ({ data, schema }) => _`!${helpers}.isMultiple(${schema}, ${data})`),
  keyword("uniqueItems", "array", ({ data }) => _`!${helpers}.isUnique(${data})`),
  keyword(
    "format",
    undefined,
    ({ data, schema }) =>
      _`typeof ${data} === ${typeOfFormat(schema)} && !${helpers}.hasFormat(${schema}, ${data})`,
  ),
  keyword("enum", undefined, ({ data, schema, schemaCode }) => {
    const members = schema as Json[];
    const inline =
      members.length <= LONGEST_INLINE_ENUM &&
      members.every((member) => member === null || typeof member !== "object");
    if (!inline) return _`!${helpers}.isAmong(${schemaCode}, ${data})`;
    return members.map((member) => _`${data} !== ${stringify(member)}`).reduce((a, b) => _`${a} && ${b}`);
  }),
  // A union or a reference: other checks, by index.
  keyword(
    "anyCheck",
    undefined,
    ({ data, schemaCode }) => _`${helpers}.countPasses(${schemaCode}, ${data}, 1) !== 1`,
  ),
  keyword(
    "oneCheck",
    undefined,
    ({ data, schemaCode }) => _`${helpers}.countPasses(${schemaCode}, ${data}, 2) !== 1`,
  ),
];

let instance: Ajv2020 | undefined;

function createAjv(): Ajv2020 {
  const regExp = Object.assign((source: string) => compilePattern(source), { code: "helpers.pattern" });
  const ajv = new Ajv2020({
    meta: false,
    validateSchema: false,
    strict: false,
    allErrors: true,
    messages: false,
    ownProperties: true,
    // The unrolled form is longer, and misses a required key that is the empty string.
    loopRequired: 1,
    // ajv would have V8 compile each validator too, when only its source is wanted.
    code: { source: true, esm: true, lines: true, optimize: false, regExp, process: () => "return () => {}" },
  });
  // The normal form has no `unevaluated` or dynamic keywords, so there is nothing to track for them.
  Object.assign(ajv.opts, { unevaluated: false, dynamicRef: false });
  for (const definition of KEYWORDS) ajv.removeKeyword(definition.keyword as string).addKeyword(definition);
  return ajv;
}

/** The source of one `CompiledCheck`: an expression, which depends on this schema alone. */
export function compileCheck(schema: JsonSchema): string {
  instance ??= createAjv();
  // ajv numbers its variables per scope; a new one keeps earlier schemas out of this one's text.
  const { prefixes, es5, lines } = instance.scope.opts;
  Object.assign(instance, { scope: new ValueScope({ scope: {}, prefixes, es5, lines }) });
  const validate: ValidateFunction = instance.compile(schema);
  if (typeof schema === "object") instance.removeSchema(schema);
  return shortened(standalone.default(instance, validate), schema);
}
