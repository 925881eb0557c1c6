import missingTemplate from "../../../templates/catalogue/missing.html.hbs";
import { changeOf, changesHtml } from "./changes-view.js";
import { catalogue, toolsByName } from "./data.js";
import { byId, fill } from "./dom.js";
import { fitDrawing } from "./drawing.js";
import { evalHtml } from "./eval-view.js";
import { ruleHtml } from "./findings-view.js";
import { graphHtml } from "./graph-view.js";
import { markCurrent, showList } from "./list.js";
import { overviewHtml } from "./overview.js";
import { providerHtml } from "./provider-view.js";
import { LIST_KEYS, type Route } from "./route.js";
import { toolHtml } from "./tool-view.js";

/** What the main part holds. */
interface Page {
  /** The link in the bar that it belongs under. */
  view?: string;
  title?: string;
  /** It is drawn again only when this changes. */
  key: string;
  html(): string;
}

function pageOf(route: Route): Page {
  const { tool: name, view, code, group = "", hide = "" } = route;
  if (name) {
    const tool = toolsByName.get(name);
    const html = (): string =>
      tool ? toolHtml(tool, route) : missingTemplate({ name, change: changeOf(name) });
    return { title: name, key: `tool ${name}`, html };
  }
  if (view === "graph")
    return { view, title: "Graph", key: `graph ${group} ${hide}`, html: () => graphHtml(route) };
  if (view === "rule" && code) return { title: code, key: `rule ${code}`, html: () => ruleHtml(code) };
  const { comparison, evaluation } = catalogue;
  if (view === "eval" && evaluation)
    return { view, title: "Eval", key: view, html: () => evalHtml(evaluation) };
  if (comparison && view !== "overview")
    return { view: "changes", title: "Changes", key: "changes", html: () => changesHtml(comparison) };
  return { view: "overview", key: "overview", html: overviewHtml };
}

/** Draws those parts of the page that differ between two routes. With no `before`, all of it. */
export function show(route: Route, before?: Route): void {
  const differs = (...keys: (keyof Route)[]): boolean =>
    keys.some((key) => !before || (before[key] ?? "") !== (route[key] ?? ""));
  const page = pageOf(route);

  document.body.classList.toggle("home", !route.tool && !route.view);
  document.title = [page.title ?? [], catalogue.title].flat().join(" · ");
  for (const link of byId("views").querySelectorAll<HTMLElement>("[data-page]"))
    link.ariaCurrent = link.dataset.page === page.view ? "page" : null;

  const box = byId<HTMLInputElement>("search");
  if (box.value !== (route.q ?? "")) box.value = route.q ?? "";
  if (differs(...LIST_KEYS)) showList(route);
  if (differs("tool")) markCurrent(route);

  const tool = toolsByName.get(route.tool ?? "");
  if (!before || pageOf(before).key !== page.key) fill("main", page.html());
  else if (tool && differs("provider")) fill("providers", providerHtml(tool, route));
  fitDrawing();
  for (const link of document.querySelectorAll<HTMLElement>("[data-at]"))
    link.ariaCurrent = link.dataset.at === route.at ? "location" : null;
}
