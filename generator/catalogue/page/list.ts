import filtersTemplate from "../../../templates/catalogue/filters.html.hbs";
import listTemplate from "../../../templates/catalogue/list.html.hbs";
import { marksOf } from "./changes-view.js";
import { catalogue, findingsOf } from "./data.js";
import { byId, fill } from "./dom.js";
import { FACETS, type Facet } from "./facets.js";
import { membersOf, type Route } from "./route.js";
import { FILTERS, search } from "./search.js";
import { CLASSES, counted, figure, linkTo, wordsOf } from "./wording.js";

const ROWS_AT_ONCE = 100;
const LONGEST_PURPOSE = 160;

const totals = FILTERS.map(({ holds }) => catalogue.tools.filter(holds).length);
let rows = ROWS_AT_ONCE;

/** Draws the filters and the first of the tools that match. */
export function showList(route: Route): void {
  rows = ROWS_AT_ONCE;
  const filters = FILTERS.map(({ id, label }, index) => ({
    id,
    label,
    on: membersOf(route.only).includes(id),
    total: totals[index] && figure(totals[index]),
  }));
  fill(
    "filters",
    filtersTemplate({
      filters: filters.filter(({ on, total }) => on || total),
      code: route.code,
      facets: FACETS.flatMap((facet) => menuOf(facet, route[facet.key])),
    }),
  );
  drawRows(route);
  byId("list").scrollTop = 0;
}

/** A value in the address that no tool has is offered too, so that it can be seen and taken back. */
function menuOf({ key, label, totals }: Facet, chosen: string | undefined): object[] {
  const values = [...new Set([...totals.keys(), ...(chosen ? [chosen] : [])])];
  const options = values.map((value) => ({
    value,
    total: figure(totals.get(value) ?? 0),
    on: value === chosen,
  }));
  return options.length > 0 ? [{ key, label, chosen, options }] : [];
}

export function showMore(route: Route): void {
  const first = rows;
  rows += ROWS_AT_ONCE;
  drawRows(route);
  listedLinks()[first]?.focus();
}

export function listedLinks(): HTMLAnchorElement[] {
  return [...byId("list").querySelectorAll("a")];
}

/** Marks the open tool, drawing the list as far as that if need be. */
export function markCurrent(route: Route): void {
  const { tool } = route;
  const place = tool ? search(route).findIndex((match) => match.tool.name === tool) : -1;
  if (place >= rows) {
    rows = place + ROWS_AT_ONCE;
    drawRows(route);
  }
  for (const link of listedLinks()) {
    link.ariaCurrent = link.dataset.tool === tool ? "page" : null;
    if (link.ariaCurrent) link.scrollIntoView({ block: "nearest" });
  }
}

function drawRows(route: Route): void {
  const matches = search(route);
  const tools = matches.slice(0, rows).map(({ tool, former, field }) => ({
    ...linkTo(tool.name, route.code && "findings"),
    words: wordsOf(tool.name),
    marks: marksOf(tool.name),
    former,
    purpose: tool.purpose.slice(0, LONGEST_PURPOSE),
    field,
    class: tool.policy.idempotency.class,
    className: CLASSES[tool.policy.idempotency.class],
    approval: tool.policy.approval === "required",
    deprecated: tool.metadata?.deprecated,
    findings: findingsOf(tool).length,
    current: tool.name === route.tool,
  }));
  const left = matches.length - tools.length;
  fill("list", listTemplate({ tools, more: left > 0 && figure(Math.min(left, ROWS_AT_ONCE)) }));
  const all = counted(catalogue.tools.length, "tool");
  byId("count").textContent =
    matches.length === catalogue.tools.length ? all : `${figure(matches.length)} of ${all}`;
}
