import type { Json } from "../../../runtime/core/json.js";
import type { Field, ToolEntry } from "../model.js";
import { marksOf } from "./changes-view.js";
import { catalogue, changesByName, findingsOf } from "./data.js";
import { FACETS } from "./facets.js";
import { membersOf, type Route, toggled } from "./route.js";

interface Filter {
  id: string;
  label: string;
  /** A filter that no tool passes together with this one. */
  excludes?: string;
  holds(tool: ToolEntry): boolean;
}

export const FILTERS: Filter[] = [
  { id: "changed", label: "Changed", holds: ({ name }) => changesByName.has(name) },
  { id: "weakened", label: "Weakened", holds: ({ name }) => marksOf(name).includes("weakened") },
  {
    id: "reads",
    label: "Reads",
    excludes: "writes",
    holds: ({ policy }) => policy.idempotency.class === "read_only",
  },
  {
    id: "writes",
    label: "Writes",
    excludes: "reads",
    holds: ({ policy }) => policy.idempotency.class !== "read_only",
  },
  { id: "approval", label: "Approval", holds: ({ policy }) => policy.approval === "required" },
  { id: "sensitive", label: "Sensitive", holds: hasSensitive },
  { id: "findings", label: "Findings", holds: (tool) => findingsOf(tool).length > 0 },
  {
    id: "not-strict",
    label: "Not strict",
    holds: ({ shown }) => shown.some(({ strict }) => strict === false),
  },
  { id: "versions", label: "Versioned", holds: ({ version }) => version > 1 },
  { id: "deprecated", label: "Deprecated", holds: ({ metadata }) => metadata?.deprecated !== undefined },
];

export function toggleFilter(only: string | undefined, id: string): string {
  const excluded = FILTERS.find((filter) => filter.id === id)?.excludes;
  return toggled(
    membersOf(only)
      .filter((other) => other !== excluded)
      .join(","),
    id,
  );
}

interface Match {
  tool: ToolEntry;
  /** A former name or a field that matched, where the name does not show why the tool is listed. */
  former?: string;
  field?: string;
}

interface Haystack {
  name: string;
  fields: { written: string; folded: string }[];
  purpose: string;
  all: string;
}

const haystacks = new Map<ToolEntry, Haystack>();

/** The tools that pass every filter and hold every word: first by name, then by field, purpose or other text. */
export function search(route: Route): Match[] {
  const { q = "", only, code } = route;
  const filters = FILTERS.filter(({ id }) => membersOf(only).includes(id));
  const tools = catalogue.tools.filter(
    (tool) =>
      filters.every(({ holds }) => holds(tool)) &&
      FACETS.every(({ key, valuesOf }) => !route[key] || valuesOf(tool).includes(route[key])) &&
      (!code || findingsOf(tool).some((finding) => finding.code === code)),
  );
  const words = fold(q).split(/\s+/).filter(Boolean);
  if (words.length === 0) return tools.map((tool) => ({ tool }));
  const hasAll = (text: string): boolean => words.every((word) => text.includes(word));
  return tools
    .flatMap((tool) => {
      const { name, fields, purpose, all } = haystackOf(tool);
      if (!hasAll(all)) return [];
      const former = hasAll(name) ? undefined : tool.formerly?.find((old) => hasAll(fold(old)));
      const isNamed = hasAll(name) || former !== undefined;
      const field = isNamed ? undefined : fields.find(({ folded }) => hasAll(folded))?.written;
      const ranks = [
        fold(former ?? name) === words.join(""),
        isNamed,
        field !== undefined,
        hasAll(purpose),
        true,
      ];
      return { tool, former, field, rank: ranks.indexOf(true) };
    })
    .sort((a, b) => a.rank - b.rank);
}

export function hasSensitive(tool: ToolEntry): boolean {
  return allFields(tool).some(({ sensitive }) => sensitive);
}

/** The annotations and the `x-` keys, but for a title that is given twice. */
export function othersOf({ metadata }: ToolEntry): [key: string, value: Json][] {
  return [metadata?.annotations, metadata?.extensions]
    .flatMap((keys) => Object.entries(keys ?? {}))
    .filter(([key, value]) => key !== "title" || value !== metadata?.title);
}

function textsIn(value: Json): string[] {
  if (typeof value !== "object" || value === null) return [String(value)];
  return (Array.isArray(value) ? value : Object.entries(value)).flatMap(textsIn);
}

function haystackOf(tool: ToolEntry): Haystack {
  const known = haystacks.get(tool);
  if (known) return known;
  const fields = allFields(tool);
  const { title = "", deprecated } = tool.metadata ?? {};
  const texts = [
    tool.name,
    title,
    ...(tool.formerly ?? []),
    ...FACETS.flatMap(({ valuesOf }) => valuesOf(tool)),
    tool.backend?.request ?? tool.backend?.tool ?? "",
    deprecated ? `deprecated ${deprecated === true ? "" : deprecated}` : "",
    ...othersOf(tool).flatMap(textsIn),
    ...(tool.policy.attachments ?? []),
    tool.purpose,
    ...tool.useWhen,
    ...tool.policy.errors.map(({ code }) => code),
    ...fields.flatMap(({ name = "", description = "" }) => [name, description]),
  ];
  const haystack = {
    name: fold(tool.name),
    fields: fields.flatMap(({ name }) => (name ? { written: name, folded: fold(name) } : [])),
    purpose: fold(`${title}\n${tool.purpose}`),
    all: fold(texts.join("\n")),
  };
  haystacks.set(tool, haystack);
  return haystack;
}

function allFields({ input, output }: ToolEntry): Field[] {
  const found = output ? [input, output] : [input];
  // The loop goes on to the fields that it adds.
  for (const { fields = [] } of found) found.push(...fields);
  return found;
}

/** `orderId` finds `order_id`, and `cafe` finds `café`. */
function fold(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[_\-\u0300-\u036f]/g, "");
}
