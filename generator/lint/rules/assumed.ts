import { count } from "../../diagnostics/print.js";
import { nameReads } from "../../import/reading-name.js";
import { verbOf } from "../../words/vocabulary.js";
import { groupBy, named, wordSet, wordsOf } from "../../words/words.js";
import type { Tool } from "../model.js";
import { eachTool, type Rule } from "../rule.js";

/** Reading verbs that as often change a state, as in `check_in` and `resolve_ticket`. */
const MAY_WRITE = wordSet("check resolve");

/** A wrong guess takes a guard away, so in doubt it is the strictest class. */
function likelyClass({ name, verb = "", words, purpose }: Tool): string {
  const [opening = ""] = wordsOf(purpose.english);
  const [act, told] = [verbOf(verb), verbOf(opening)];
  const adds = told?.meaning === "create" || /^(?:append|increment|decrement)$/.test(opening);
  if (["update", "delete", "cancel"].includes(act?.meaning ?? "") && !adds)
    return "`idempotent_write` (idempotentHint: true)";
  const mayRead =
    act?.writes === false && !MAY_WRITE.has(verb) && !words.some((word) => verbOf(word)?.writes);
  if (told?.writes || !(nameReads(name) || mayRead)) return "`non_idempotent_write` (readOnlyHint: false)";
  return `\`read_only\` (readOnlyHint: true)${told && nameReads(name) ? "" : ", if it changes nothing"}`;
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
