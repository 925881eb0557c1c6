// The page's script: every event becomes a route, and `show` draws it.
import { catalogue, toolsByName } from "./data.js";
import { byId } from "./dom.js";
import { fitDrawing } from "./drawing.js";
import { listedLinks, showMore } from "./list.js";
import { focusPlace, placeInView, scrollToPlace } from "./place.js";
import { follow, hrefOf, parseRoute, type Route, toggled } from "./route.js";
import { toggleFilter } from "./search.js";
import { show } from "./show.js";
import { tell } from "./tell.js";

/** The state of every entry in the history that the page has shown. */
const VISITED = "visited";
/** Browsers limit how often a page may change its address. */
const SCROLL_PAUSE_MS = 120;

const searchBox = byId<HTMLInputElement>("search");
let route = addressed();

/** The route in the address. A tool's former name stands for its present one. */
function addressed(): Route {
  // A page that compares opens on the changes, on a phone too.
  const isNew = catalogue.comparison && !location.href.includes("#");
  const written: Route = isNew ? { view: "changes" } : parseRoute(location.hash);
  for (const key of ["tool", "group"] as const)
    written[key] &&= toolsByName.get(written[key])?.name ?? written[key];
  return written;
}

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

function step(next: Route): void {
  if (hrefOf(next) !== hrefOf(route)) history.pushState(VISITED, "", hrefOf(next));
  moveTo(next);
}

function visit(href: string): void {
  step(follow(route, href));
  scrollToPlace(route);
  focusPlace(route);
}

function open(link: Element, href: string): void {
  const target = parseRoute(href);
  // These change one pane, and leave the reader where they are. A phone has to turn to the list instead.
  if (target.provider) step({ ...route, provider: target.provider });
  else if (link.matches(".narrows") && byId("list").offsetParent) {
    step({ ...route, ...target });
    listedLinks()[0]?.focus();
  } else visit(href);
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
  // A finger cannot hover, so its first tap on a part of the drawing tells of it.
  const isTap =
    (event as PointerEvent).pointerType === "touch" ||
    (event.detail > 0 && matchMedia("(hover: none)").matches);
  if (isTap && tell(target)) return event.preventDefault();
  const link = target.closest("a");
  const href = link?.getAttribute("href");
  if (!link || !href || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  open(link, href);
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement) adjust({ [target.name]: target.value });
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const stops: HTMLElement[] = [searchBox, ...listedLinks()];
  const index = stops.indexOf(target as HTMLElement);
  if (key === "Escape") tell(document.body);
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

document.addEventListener("pointermove", ({ target, pointerType }) => {
  if (pointerType !== "touch") tell(target as Element);
});

document.addEventListener("focusin", (event) => {
  const target = event.target as Element;
  if (!target.matches(":focus-visible")) return;
  // The words are placed by where the tool is, and the browser scrolls to it only later.
  if (target.matches("[data-node]")) target.scrollIntoView({ block: "nearest" });
  tell(target);
});

addEventListener("resize", fitDrawing);

let scrollPause: number | undefined;
addEventListener("scroll", () => {
  clearTimeout(scrollPause);
  scrollPause = setTimeout(() => {
    const at = placeInView(route);
    if (at !== route.at) adjust({ at });
  }, SCROLL_PAUSE_MS);
});

searchBox.addEventListener("input", () => adjust({ q: searchBox.value }));

/** The browser scrolls back to where the reader was, but an address that was typed or pasted is new to it. */
function enter(): void {
  if (history.state !== VISITED) scrollToPlace(route);
  history.replaceState(VISITED, "", location.hash && hrefOf(route));
}

addEventListener("popstate", () => {
  moveTo(addressed());
  enter();
  focusPlace(route);
});

show(route);
enter();
// Tab then goes on from the section that the address names.
if (route.at) focusPlace(route);
