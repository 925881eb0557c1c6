import { count } from "../../diagnostics/print.js";
import { nameReads } from "../../import/reading-name.js";
import { verbOf } from "../../words/vocabulary.js";
import { groupBy, named } from "../../words/words.js";
import type { Tool } from "../model.js";
import { eachTool, type Rule } from "../rule.js";

function likelyClass({ name, verb }: Tool): string {
  if (nameReads(name)) return "`read_only` (readOnlyHint: true)";
  const meaning = verbOf(verb)?.meaning ?? "";
  if (["update", "delete", "cancel"].includes(meaning)) return "`idempotent_write` (idempotentHint: true)";
  return verbOf(verb)?.writes === false
    ? "`read_only` (readOnlyHint: true), if it stores nothing"
    : "`non_idempotent_write` (readOnlyHint: false)";
}

export const assumedClass: Rule = {
  name: "assumed-class",
  reason: `Where nothing says what a tool changes, import guesses its class and marks it \`assumed\`. Until the guess is
    checked, a read is treated as a write, and a write that is named like a read runs as often as it is called.`,
  wrong: "idempotency: { class: repeatable_write, assumed: true }",
  right: "idempotency: read_only",
  ofSet: true,
  check: eachTool((tool) => {
    if (!tool.contract.policy.idempotency.assumed) return undefined;
    const message = `Nothing says what \`${tool.name}\` may change.`;
    return { at: tool.places.key("idempotency"), message, remedy: `Likely ${likelyClass(tool)}.` };
  }),
  sumUp(hits) {
    const groups = [...groupBy(hits, ({ remedy }) => remedy.slice(0, -1))].sort();
    const suggestions = groups
      .map(([likely, group]) => `${likely}: ${named(group.map(({ tool }) => tool.name))}.`)
      .join(" ");
    const rest = /\d more\./.test(suggestions)
      ? " With `--format json`, `parts` has a suggestion for every tool."
      : "";
    return {
      message: `Nothing says what ${count(hits.length, "tool")} may change, so the class is a guess.`,
      remedy: `State it: as \`idempotency\` without \`assumed\` in a contract, or in a list's \`annotations\`. ${suggestions}${rest}`,
    };
  },
};
