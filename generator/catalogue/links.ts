import { listOf } from "../../runtime/values/describe.js";
import type { Contract } from "../ir/contract.js";
import type { Field, Link } from "./model.js";

/** The tools that a contract mentions, and why. `input` is the tree of its input. */
export function linksOf({ policy, notFor }: Contract, input: Field): Link[] {
  return [
    ...policy.dependsOn.flatMap(({ tools, required }) =>
      tools.map((to): Link => {
        const which = listOf(tools, "or");
        const detail = required
          ? `${which} must have succeeded in the conversation.`
          : `${which} runs first when both are in one turn.`;
        return { kind: "dependsOn", to, detail };
      }),
    ),
    ...sourcesIn(input, "The input"),
    ...notFor.flatMap(({ case: detail, use }): Link[] => (use ? [{ kind: "notFor", to: use, detail }] : [])),
  ];
}

function sourcesIn(field: Field, outer: string): Link[] {
  const { name = outer, from = [], fields = [] } = field;
  return [
    ...from.map(({ tool, path }): Link => {
      const place = path === "." ? `the whole result of ${tool}` : `${path} in a result of ${tool}`;
      return { kind: "x-from", to: tool, detail: `${name} comes from ${place}.` };
    }),
    ...fields.flatMap((inner) => sourcesIn(inner, name)),
  ];
}
