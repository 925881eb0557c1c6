// Where on a page the reader is: the `at` of a route.
import { byId } from "./dom.js";
import type { Route } from "./route.js";

/** In pixels: a section this near the reading line is at it. */
const NEAR = 40;

/** How far down the window the bars end, and a section that is scrolled to begins. */
export function readingLine(): number {
  return Number.parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
}

/** Scrolls to the section that a route names, or else to the top. */
export function scrollToPlace(route: Route): void {
  const section = sectionOf(route);
  if (section) anchorOf(section).scrollIntoView();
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

/** The section that the reader has scrolled to. The route's own is kept while it is as high as it can get. */
export function placeInView(route: Route): string | undefined {
  const line = readingLine();
  const depthOf = (section: HTMLElement): number => anchorOf(section).getBoundingClientRect().top - line;
  const named = sectionOf(route);
  const isAtEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
  if (named && depthOf(named) > -NEAR && (depthOf(named) < NEAR || isAtEnd)) return named.id;
  if (scrollY === 0) return undefined;
  const begun = sections().filter((section) => anchorOf(section) === section && depthOf(section) < NEAR);
  // Of two that stand side by side, the route's own wins.
  return begun.sort((a, b) => depthOf(b) - depthOf(a) || Number(b === named) - Number(a === named))[0]?.id;
}

/** A section that stays in view while its neighbours scroll begins where they do. */
function anchorOf(section: HTMLElement): HTMLElement {
  return getComputedStyle(section).position === "sticky" ? (section.parentElement as HTMLElement) : section;
}

function sections(): HTMLElement[] {
  return [...byId("main").querySelectorAll<HTMLElement>("section[id]")].filter(
    ({ offsetParent }) => offsetParent,
  );
}

function sectionOf({ at }: Route): HTMLElement | undefined {
  return sections().find(({ id }) => id === at);
}
