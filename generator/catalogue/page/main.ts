// The page's script: every event becomes a route, and `show` draws it.
import { byId } from "./dom.js";
import { highlight } from "./drawing.js";
import { listedLinks, showMore } from "./list.js";
import { follow, hrefOf, parseRoute, type Route, toggled } from "./route.js";
import { toggleFilter } from "./search.js";
import { focusPlace, scrollToPlace, show } from "./show.js";

/** The state of every entry in the history that the page has shown. */
const VISITED = "visited";

const searchBox = byId<HTMLInputElement>("search");
let route = parseRoute(location.hash);

function moveTo(next: Route): void {
  const before = route;
  route = next;
  show(route, before);
}

/** A change to the search or to what is drawn, which is no step for the back button. */
function adjust(change: Route): void {
  moveTo({ ...route, ...change });
  history.replaceState(VISITED, "", hrefOf(route));
}

function visit(href: string): void {
  const next = follow(route, href);
  if (hrefOf(next) !== hrefOf(route)) history.pushState(VISITED, "", hrefOf(next));
  moveTo(next);
  // Picking a provider changes one pane, in place.
  if (parseRoute(href).provider) return;
  scrollToPlace(route);
  focusPlace(route);
}

const ACTIONS: Record<string, (value: string) => void> = {
  filter: (id) => adjust({ only: toggleFilter(route.only, id) }),
  kind: (kind) => adjust({ hide: toggled(route.hide, kind) }),
  clear(key) {
    adjust({ [key]: "" });
    searchBox.focus();
  },
  more: () => showMore(route),
  skip: () => focusPlace({}),
  theme() {
    const { style } = document.documentElement;
    const isDark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  },
};

document.addEventListener("click", (event) => {
  const target = event.target as Element;
  const button = target.closest("button");
  if (button) return ACTIONS[button.name]?.(button.value);
  const href = target.closest("a")?.getAttribute("href");
  if (!href || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  visit(href);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const stops: HTMLElement[] = [searchBox, ...listedLinks()];
  const index = stops.indexOf(target as HTMLElement);
  if (key === "/" && index !== 0) {
    if (!searchBox.offsetParent) visit("#");
    searchBox.focus();
    searchBox.select();
  } else if (key === "Enter" && index === 0) stops[1]?.click();
  else if (key === "ArrowDown" && index >= 0) stops[index + 1]?.focus();
  else if (key === "ArrowUp" && index > 0) stops[index - 1]?.focus();
  else return;
  event.preventDefault();
});

for (const type of ["pointerover", "focusin"])
  document.addEventListener(type, ({ target }) => highlight(target as Element));

searchBox.addEventListener("input", () => adjust({ q: searchBox.value }));

/** The browser scrolls back to where the reader was, but an address that was typed or pasted is new to it. */
function enter(): void {
  if (history.state !== VISITED) scrollToPlace(route);
  history.replaceState(VISITED, "");
}

addEventListener("popstate", () => {
  moveTo(parseRoute(location.hash));
  enter();
  focusPlace(route);
});

show(route);
enter();
