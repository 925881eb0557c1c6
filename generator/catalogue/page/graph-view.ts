import graphTemplate from "../../../templates/catalogue/graph.html.hbs";
import neighbourhoodTemplate from "../../../templates/catalogue/neighbourhood.html.hbs";
import { LINK_KINDS } from "../model.js";
import { catalogue, type Edge, edges } from "./data.js";
import { drawingHtml } from "./drawing.js";
import { type Group, groupsOf, neighbourhood } from "./graph.js";
import { hrefOf, membersOf, type Route } from "./route.js";
import { counted, figure, linkTo } from "./wording.js";

/** Past these, a drawing is no longer read but only looked at. */
const MOST = { tools: 24, links: 60, neighbours: 12, hubs: 24 };

/** One group of linked tools: whole if it is small, and otherwise around one of its tools. */
export function graphHtml(route: Route): string {
  const hidden = membersOf(route.hide);
  const groups = groupsOf(edges.filter(({ kind }) => !hidden.includes(kind)));
  const asked = groups.find(({ tools }) => tools.some(({ name }) => name === route.group));
  const group = asked ?? groups[0];
  const linked = groups.reduce((sum, { tools }) => sum + tools.length, 0);
  const choice = (name: string, current: boolean, size: string): object => ({
    name,
    href: hrefOf({ view: "graph", group: name }),
    current,
    size,
  });
  const isSmall = group && group.tools.length <= MOST.tools && group.edges.length <= MOST.links;
  const centre = group && (asked ? (route.group as string) : hubOf(group));
  return graphTemplate({
    summary: `Links join ${figure(linked)} of ${counted(catalogue.tools.length, "tool")}, in ${counted(groups.length, "group")}.`,
    kinds: LINK_KINDS.map((kind) => ({
      kind,
      on: !hidden.includes(kind),
      total: figure(edges.filter((edge) => edge.kind === kind).length),
    })),
    whole: isSmall && drawingHtml(group.edges),
    part: group &&
      centre &&
      !isSmall && {
        size: `${counted(group.tools.length, "tool")} and ${counted(group.edges.length, "link")}`,
        centre: linkTo(centre, "links"),
        drawing: neighbourhoodHtml(centre, group.edges),
        hubs: group.tools
          .slice(0, MOST.hubs)
          .map(({ name, neighbours }) => choice(name, name === centre, counted(neighbours, "neighbour"))),
      },
    groups:
      groups.length > 1 &&
      groups.map((one) => choice(hubOf(one), one === group, counted(one.tools.length, "tool"))),
  });
}

export function neighbourhoodHtml(name: string, all: readonly Edge[]): string {
  const { edges, shown, total } = neighbourhood(name, all, MOST.neighbours);
  return neighbourhoodTemplate({
    drawing: shown > 0 && drawingHtml(edges, name),
    partial: shown < total && { shown, total: figure(total) },
  });
}

function hubOf({ tools }: Group): string {
  return tools[0]?.name as string;
}
