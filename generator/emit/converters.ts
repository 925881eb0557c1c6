import type { Change } from "../../runtime/core/contract.js";
import { CONVERTER_GROUPS, type ConverterName } from "../../runtime/core/executor.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import { passageOf, planShim } from "../../runtime/values/shim-plan.js";
import { shapeAt, stagesOf } from "../compare/shapes.js";
import { type Contract, neighboursOf, type ToolContracts } from "../ir/contract.js";
import { propertyKey } from "../print/literal.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import { commentLines, jsDoc } from "./comment.js";
import { declareTypes, type TypeDeclaration } from "./types.js";

interface Converter {
  name: ConverterName;
  /** Its member in the executor's type. */
  member: string;
  types: TypeDeclaration[];
}

/** The functions that a tool's `convert` steps ask of its executor, and the declarations that type them. */
export function declareConverters(
  tool: ToolContracts,
  type: string,
): { names: ConverterName[]; types: TypeDeclaration[] } {
  const converters = neighboursOf(tool).flatMap(([older, newer]) =>
    (["input", "output"] as const).flatMap((side) => convertersOf(older, newer, side, type)),
  );
  if (converters.length === 0) return { names: [], types: [] };
  const whole = {
    name: `${type}Converters`,
    doc: jsDoc([
      "The functions that carry calls and results between versions. They must be pure and synchronous.",
    ]),
    type: nest(converters, 0),
  };
  return {
    names: converters.map(({ name }) => name),
    types: [...converters.flatMap(({ types }) => types), whole],
  };
}

function nest(converters: Converter[], level: number): string {
  const members =
    level === 2
      ? converters.map(({ member }) => member)
      : [...new Set(converters.map(({ name }) => name[level]))].map(
          (key) =>
            `${key}: ${nest(
              converters.filter(({ name }) => name[level] === key),
              level + 1,
            )};`,
        );
  return `{\n${members.join("\n").replace(/^/gm, "  ")}\n}`;
}

function convertersOf(older: Contract, newer: Contract, side: Change["in"], type: string): Converter[] {
  if (!newer.changes.some((change) => change.in === side && change.step === "convert")) return [];
  const passage = passageOf(older, newer, side);
  const [from, to] = side === "input" ? [older.version, newer.version] : [newer.version, older.version];
  // An output's defaults are never filled in, though it is read like an input here.
  const given = (document: SchemaDocument): SchemaDocument =>
    side === "input" ? document : withoutAnnotation(document, "default");
  const stem = `${type}_V${newer.version}`;
  const wholeName = `${type}_V${from}${side === "input" ? "Call" : "Result"}`;

  const converters = stagesOf(passage, planShim(newer.changes, passage)).flatMap(
    ({ operation, before, after }): Converter[] => {
      if (operation.do !== "convert") return [];
      const { field, path, change } = operation;
      const [value, result] = [`${stem}Step${change + 1}From`, `${stem}Step${change + 1}To`];
      const doc = jsDoc(
        commentLines(
          `Takes \`${field}\` from version ${from} to ${to}. \`whole\` is the ${side} of version ${from}.`,
        ),
      );
      return [
        {
          name: [CONVERTER_GROUPS[side], `v${newer.version}`, field],
          member: `${doc}\n${propertyKey(field)}: (value: ${value}, whole: ${wholeName}) => ${result};`,
          types: [
            ...declareTypes(value, [], "input", given({ ...before, root: shapeAt(before, path) })),
            ...declareTypes(result, [], "output", { ...after, root: shapeAt(after, path) }),
          ],
        },
      ];
    },
  );
  converters[0]?.types.push(...declareTypes(wholeName, [], "input", given(passage.source)));
  return converters;
}
