import { listOf } from "../../runtime/values/describe.js";
import type { Contract } from "../ir/contract.js";
import type { Field, Link } from "./model.js";

/** The tools that a contract mentions, and why. `input` is the tree of its input. */
export function linksOf({ name, policy, notFor }: Contract, input: Field): Link[] {
  const prerequisites = policy.dependsOn.flatMap(({ tools, required }) =>
    tools.map((to): Link => {
      if (!required)
        return {
          kind: "dependsOn",
          to,
          detail: `${name} runs after ${to} if both are in one turn, and also runs without it.`,
        };
      const either = eitherOf(tools);
      const which = either ? `either ${listOf(either, "or")}` : to;
      return {
        kind: "dependsOn",
        to,
        required: true,
        either,
        detail: `${name} is refused until ${which} has succeeded in the conversation.`,
      };
    }),
  );
  const alternatives = notFor.flatMap(({ case: text, use }): Link[] =>
    use ? [{ kind: "notFor", to: use, detail: `${name} leaves this case to ${use}: ${text}` }] : [],
  );
  return [...prerequisites, ...sourcesIn(input, name, "its input"), ...alternatives];
}

function sourcesIn(field: Field, user: string, outer: string): Link[] {
  const { name = outer, from = [], fields = [] } = field;
  const places = from.map(({ tool, path }) => `${tool} (${path === "." ? "all of it" : `at ${path}`})`);
  const tools = from.map(({ tool }) => tool);
  const detail = `${user} takes ${name} from a result of ${places.length > 1 ? "either " : ""}${listOf(places, "or")}.`;
  return [
    ...[...new Set(tools)].map((to): Link => ({ kind: "x-from", to, either: eitherOf(tools), detail })),
    ...fields.flatMap((inner) => sourcesIn(inner, user, name)),
  ];
}

function eitherOf(tools: readonly string[]): string[] | undefined {
  const distinct = [...new Set(tools)];
  return distinct.length > 1 ? distinct : undefined;
}
