import missingTemplate from "../../../templates/catalogue/missing.html.hbs";
import { catalogue, toolsByName } from "./data.js";
import { byId, fill } from "./dom.js";
import { graphHtml } from "./graph-view.js";
import { markCurrent, showList } from "./list.js";
import { overviewHtml } from "./overview.js";
import { providerHtml } from "./provider-view.js";
import type { Route } from "./route.js";
import { toolHtml } from "./tool-view.js";

/** Draws those parts of the page that differ between two routes. With no `before`, all of it. */
export function show(route: Route, before?: Route): void {
  const differs = (...keys: (keyof Route)[]): boolean =>
    keys.some((key) => !before || (before[key] ?? "") !== (route[key] ?? ""));
  const tool = toolsByName.get(route.tool ?? "");
  const page = route.tool ? "tool" : route.view === "graph" ? "graph" : "overview";

  document.body.classList.toggle("home", !route.tool && !route.view);
  document.title = [route.tool ?? (page === "graph" ? "Graph" : []), catalogue.title].flat().join(" · ");
  for (const link of byId("views").querySelectorAll("a"))
    link.ariaCurrent = link.dataset.page === page ? "page" : null;

  const box = byId<HTMLInputElement>("search");
  if (box.value !== (route.q ?? "")) box.value = route.q ?? "";
  if (differs("q", "only", "code", "tag")) showList(route);
  if (differs("tool")) markCurrent(route);

  if (page === "tool") {
    if (differs("tool")) fill("main", tool ? toolHtml(tool, route) : missingTemplate({ name: route.tool }));
    else if (tool && differs("provider")) fill("providers", providerHtml(tool, route));
  } else if (differs("tool", "view", "group", "hide")) {
    fill("main", page === "graph" ? graphHtml(route) : overviewHtml());
  }
}

/** Scrolls to the section that a route names, or else to the top. */
export function scrollToPlace(route: Route): void {
  const section = sectionOf(route);
  if (section) section.scrollIntoView();
  else scrollTo(0, 0);
}

/** Takes the keyboard and a screen reader there, since what had the focus may be gone. */
export function focusPlace(route: Route): void {
  const heading = (sectionOf(route) ?? byId("main")).querySelector<HTMLElement>("h1, h2");
  // On a phone, the list takes the place of the main part.
  const target = heading?.offsetParent ? heading : byId("list");
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

function sectionOf({ at }: Route): HTMLElement | undefined {
  return [...byId("main").querySelectorAll("section")].find(
    ({ id, offsetParent }) => id === at && offsetParent,
  );
}
