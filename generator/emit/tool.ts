import renderTool from "../../templates/tool.ts.hbs";
import { type Contract, checkedOutputOf } from "../ir/contract.js";
import { stringLiteral } from "../print/literal.js";
import { validatorSource } from "../schema/compile-validator.js";
import { commentLines, jsDoc } from "./comment.js";
import { declareConverters } from "./converters.js";
import { printDefinition } from "./definition.js";
import type { IrVersion } from "./emitter.js";
import { type EmittedFile, emitFile } from "./file.js";
import { namesOf, type ToolNames } from "./names.js";
import { describeNewest, type ToolSummary, toolPath } from "./summary.js";
import { declareTypes, type TypeDeclaration } from "./types.js";

/** A tool's files. `versions` are oldest first. */
export function emitTool(versions: IrVersion[]): { files: EmittedFile[]; summary: ToolSummary } {
  const contracts = versions.map(({ contract }) => contract);
  const newest = contracts.at(-1) as Contract;
  const names = namesOf(newest.name);
  const types = contracts.toReversed().flatMap((contract) => typesOf(contract, names, contract === newest));
  const converters = declareConverters({ name: newest.name, versions: contracts }, names.type);
  const errorCodes = newest.policy.errors.map(({ code }) => code);
  const errorLines = newest.policy.errors.flatMap(({ code, message }) =>
    commentLines(`- ${code}: ${message}`),
  );

  const tool = renderTool({
    sources: commentLines(contracts.map(({ file }) => file).join("\n")),
    type: names.type,
    types: [...types, ...converters.types],
    hasBackend: newest.policy.backend !== undefined,
    converts: converters.names.length > 0,
    errorsDoc: errorLines.length > 0 && jsDoc(["What `ctx.fail` may report.", ...errorLines]),
    errorCodes: errorCodes.map(stringLiteral).join(" | ") || "never",
    mediaTypes: newest.policy.attachments?.map(mediaTypeOf).join(" | ") ?? "never",
    purposeDoc: jsDoc(commentLines(newest.purpose)),
    ...printDefinition(newest, versions),
    validators: contracts.map((contract) => {
      const output = checkedOutputOf(contract);
      return {
        input: validatorSource(contract.input),
        output: output ? validatorSource(output) : "",
      };
    }),
  });

  return {
    files: [emitFile(toolPath(names), tool)],
    summary: {
      name: newest.name,
      names,
      file: newest.file,
      versions: contracts.map(({ version }) => version),
      ...describeNewest(newest),
      errorCodes,
      converters: converters.names,
      exportedTypes: [
        ...types.map(({ name }) => name),
        ...converters.types.slice(-1).map(({ name }) => name),
        ...["ErrorCode", "Context", "Executor"].map((suffix) => names.type + suffix),
      ],
    },
  };
}

/** A media range as a type. The format allows no character that would need an escape. */
function mediaTypeOf(range: string): string {
  if (range === "*/*") return "string";
  return range.endsWith("/*") ? `\`${range.slice(0, -1)}\${string}\`` : stringLiteral(range);
}

/** The version goes last in a name: `SearchV1Input` would belong to a tool called `search_v1`. */
function typesOf(contract: Contract, names: ToolNames, isNewest: boolean): TypeDeclaration[] {
  const suffix = isNewest ? "" : `V${contract.version}`;
  const about = (side: string): string[] => (isNewest ? [] : [`The ${side} of version ${contract.version}.`]);
  return [
    ...declareTypes(`${names.type}Input${suffix}`, about("input"), "input", contract.input),
    ...declareTypes(`${names.type}Output${suffix}`, about("output"), "output", contract.output),
  ];
}
