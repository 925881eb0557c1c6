import { eachTool, type Fault, type Rule } from "../rule.js";

const DROPPED_VALUE = /^Dropped `(?:default|enum\[\d+\])`\. /;

export const brokenSchema: Rule = {
  name: "broken-schema",
  reason: `A required name that is not declared, or a default or enum member that its own schema refuses, tells the
    model two things at once. In a contract these are compile errors.`,
  wrong:
    "tools:\n  - name: list_orders\n    inputSchema: { type: object, properties: { limit: { type: integer, default: ten } } }",
  right:
    "tools:\n  - name: list_orders\n    inputSchema: { type: object, properties: { limit: { type: integer, default: 10 } } }",
  check: eachTool(({ listed, places }) =>
    (listed?.mends ?? []).flatMap(({ code, at, message }): Fault[] => {
      const value = places.written(at);
      if (code === "declared-on-import" && typeof value === "string")
        return [
          {
            at,
            message: `\`${value}\` is required, but is not among the properties.`,
            remedy: "Declare it, or take it out of `required`.",
          },
        ];
      // Null and the empty string are how many libraries write that there is no default.
      if (!DROPPED_VALUE.test(message) || value === null || value === "") return [];
      const field = /\/properties\/([^/]+)\/(?!.*\/properties\/)/.exec(at.pointer)?.[1];
      const subject = `${field ? `In \`${field}\`, the` : "The"} ${at.pointer.includes("/default") ? "default" : "enum member"} ${JSON.stringify(value)}`;
      return [
        {
          at,
          message: message.replace(DROPPED_VALUE, "").replace(/^This (?:default|enum member)/, () => subject),
          remedy: "Correct the value or the schema.",
        },
      ];
    }),
  ),
};

export const needsContract: Rule = {
  name: "needs-contract",
  reason: `A tool list has no keys for when to use a tool, approval, sensitivity or the source of an id, and seldom
    bounds its text. The pressing cases are summed up in this one finding: no guidance between tools that overlap,
    payments and deletions with no guard or no source for their id, secrets and identity numbers, and messages that
    are sent at any length. Give such a rule a severity in \`toolc.yaml\` to see all of its places.`,
  wrong:
    "tools:\n  - name: sign_in\n    inputSchema: { type: object, properties: { password: { type: string } } }",
  right:
    "tools:\n  - name: sign_in\n    inputSchema: { type: object, properties: { account_id: { type: string } } }",
  ofSet: true,
  // Its finding is made from those of the other rules.
  check: () => [],
};
