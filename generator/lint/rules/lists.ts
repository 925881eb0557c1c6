import type { Finding } from "../../diagnostics/diagnostic.js";
import { count } from "../../diagnostics/print.js";
import type { Sources } from "../../load/sources.js";
import { groupBy } from "../../words/words.js";
import { eachTool, type Fault, type Rule } from "../rule.js";

const DROPPED_VALUE = /^Dropped `(?:default|enum\[\d+\])`\. /;

/** Null and the empty string are how many libraries write that there is no default. */
const hasValue = ({ at }: Finding, sources: Sources): boolean =>
  (sources.open(at.file).valueAt(at.pointer) ?? "") !== "";
/** The refused members of one enum are one defect. */
const defectOf = ({ at, message }: Finding): string =>
  DROPPED_VALUE.test(message) + at.pointer.replace(/(?<=\/enum)\/\d+$/, "");

export const brokenSchema: Rule = {
  name: "broken-schema",
  reason: `A required name that is not declared, or a default or enum member that its own schema refuses, tells the
    model two things at once. In a contract these are compile errors.`,
  wrong:
    "tools:\n  - name: list_orders\n    inputSchema: { type: object, properties: { limit: { type: integer, default: ten } } }",
  right:
    "tools:\n  - name: list_orders\n    inputSchema: { type: object, properties: { limit: { type: integer, default: 10 } } }",
  check: eachTool(({ mends = [] }, { sources }) =>
    [
      ...groupBy(
        mends.filter((mend) => hasValue(mend, sources)),
        defectOf,
      ).values(),
    ].flatMap((values): Fault[] => {
      const { code, at, message } = values[0] as Finding;
      const value = sources.open(at.file).valueAt(at.pointer);
      if (code === "declared-on-import" && typeof value === "string")
        return [
          {
            at,
            field: value,
            message: `\`${value}\` is required, but is not among the properties.`,
            remedy: "Declare it, or take it out of `required`.",
          },
        ];
      if (!DROPPED_VALUE.test(message)) return [];
      const others =
        values.length > 1 ? ` The same holds for ${count(values.length - 1, "more member")}.` : "";
      const field = /\/properties\/([^/]+)\/(?!.*\/properties\/)/.exec(at.pointer)?.[1];
      const subject = `${field ? `In \`${field}\`, the` : "The"} ${at.pointer.includes("/default") ? "default" : "enum member"} ${JSON.stringify(value)}`;
      return [
        {
          at,
          field,
          message:
            message.replace(DROPPED_VALUE, "").replace(/^This (?:default|enum member)/, () => subject) +
            others,
          remedy: "Correct the value or the schema.",
        },
      ];
    }),
  ),
};
