/** An element of the page's templates. */
export function byId<Found extends HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

/** Replaces an element's content with a template's output. Focus stays on a control that is drawn again. */
export function fill(id: string, html: string): void {
  const focused = document.activeElement?.id;
  byId(id).innerHTML = html;
  if (focused && document.activeElement?.id !== focused)
    document.getElementById(focused)?.focus({ preventScroll: true });
}
