import evalTemplate from "../../../templates/catalogue/eval.html.hbs";
import type { Evaluation } from "../model.js";
import { toolsByName } from "./data.js";
import { counted, figure, linkTo } from "./wording.js";

/** A wider matrix cannot be read. The list below it has every pair. */
const MAX_LABELS = 24;

export function evalHtml({ provider, model, cases, repeat, unanswered, rates, matrix }: Evaluation): string {
  const confusions = matrix.filter(({ expected, got }) => expected !== got);
  const all = [...new Set([...confusions, ...matrix].flatMap(({ expected, got }) => [expected, got]))];
  const labels = all
    .slice(0, MAX_LABELS)
    .sort((a, b) => Number(a === "none") - Number(b === "none") || (a < b ? -1 : 1));
  const labelOf = (name: string): object => ({ name, href: toolsByName.has(name) && linkTo(name).href });
  const rows = labels.flatMap((expected) => {
    const own = matrix.filter((cell) => cell.expected === expected);
    const cells = labels.map((got) => ({
      count: own.find((cell) => cell.got === got)?.count ?? 0,
      kind: got === expected ? "right" : "wrong",
    }));
    return own.length > 0 ? { label: labelOf(expected), cells } : [];
  });
  const runs = repeat > 1 ? `, ${figure(repeat)} runs each` : "";
  return evalTemplate({
    model,
    summary: `${counted(cases, "case")}${runs}, on ${provider}.`,
    unanswered: unanswered > 0 && counted(unanswered, "run"),
    rates,
    labels,
    rows,
    shown: all.length > MAX_LABELS && `${MAX_LABELS} of ${figure(all.length)}`,
    confusions: confusions.map(({ expected, got, count }) => ({
      pair: [labelOf(expected), labelOf(got)],
      count: figure(count),
    })),
  });
}
