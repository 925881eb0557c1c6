import changesTemplate from "../../../templates/catalogue/changes.html.hbs";
import differencesTemplate from "../../../templates/catalogue/differences.html.hbs";
import type { Difference, ToolChange } from "../../breaking/difference.js";
import { visible } from "../../diagnostics/visible.js";
import type { Comparison } from "../model.js";
import { catalogue, changesByName, toolsByName } from "./data.js";
import { proseHtml } from "./prose.js";
import { hrefOf } from "./route.js";
import { counted, figure, linkTo } from "./wording.js";

interface Mark {
  id: string;
  heading: string;
  holds(change: ToolChange): boolean;
}

const weighs = (weight: Difference["weight"]) => (change: ToolChange) =>
  change.differences.some((difference) => difference.weight === weight);

/** Weightiest first. The view of the changes lists a tool under the first that holds. */
const MARKS: Mark[] = [
  { id: "weakened", heading: "Weakened safeguards", holds: weighs("weakened") },
  { id: "removed", heading: "Removed", holds: ({ status }) => status === "removed" },
  { id: "breaking", heading: "Breaking changes", holds: weighs("breaking") },
  { id: "renamed", heading: "Renamed", holds: ({ renamedFrom }) => renamedFrom !== undefined },
  { id: "added", heading: "Added", holds: ({ status }) => status === "added" },
];
const OTHERS: Mark[] = [
  { id: "changed", heading: "Other changes", holds: weighs("change") },
  { id: "reworded", heading: "Wording only", holds: () => true },
];

/** What the branch does to a tool, in a word or a few. None if it leaves it alone. */
export function marksOf(name: string): string[] {
  const change = changesByName.get(name);
  if (!change) return [];
  const marks = MARKS.filter(({ holds }) => holds(change));
  return (marks.length > 0 ? marks : OTHERS.filter(({ holds }) => holds(change)).slice(0, 1)).map(
    ({ id }) => id,
  );
}

export function differencesHtml(differences: readonly Difference[]): string {
  return differencesTemplate({
    // A change to characters that cannot be seen must be seen here.
    differences: differences.map(({ weight, text }) => ({ weight, text: proseHtml(visible(text)) })),
  });
}

/** The part of a tool's page that tells what the branch does to it. */
export function changeOf(name: string): object | undefined {
  const change = changesByName.get(name);
  return (
    change && { against: catalogue.comparison?.against, differences: differencesHtml(change.differences) }
  );
}

export function changesHtml({ against, changes, gaps }: Comparison): string {
  const groups = [...MARKS, ...OTHERS].flatMap(({ id, heading }) => {
    const tools = changes
      .filter(({ name }) => marksOf(name)[0] === id)
      .map(({ name, status, differences }) => ({
        ...linkTo(name),
        marks: marksOf(name),
        purpose: status === "added" && toolsByName.get(name)?.purpose,
        owner: toolsByName.get(name)?.metadata?.owner,
        differences: differencesHtml(differences),
      }));
    const href = hrefOf({ view: "changes", at: id });
    return tools.length > 0 ? { id, heading, href, total: figure(tools.length), tools } : [];
  });
  const differ = `${counted(changes.length, "tool")} ${changes.length === 1 ? "differs" : "differ"}.`;
  return changesTemplate({
    against,
    summary: changes.length === 0 ? "No tool differs." : differ,
    gaps: gaps.map(proseHtml),
    groups,
  });
}
