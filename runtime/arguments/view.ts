import type { Issue } from "../core/issue.js";
import { type Json, type Place, partAt } from "../core/json.js";
import { type WireSite, wireSites } from "../values/decode.js";
import { formatPlace } from "../values/path.js";
import { clip } from "./clip.js";
import type { ArgumentForm } from "./form.js";
import { generalSteps } from "./places.js";
import { sensitivityAt } from "./sensitivity.js";

const MAX_QUOTED_BYTES = 48;
const LOOKS_LIKE_JSON = /^\s*[[{]/;

/** One call's arguments as the model wrote them, and what may be said back about them. */
export class ModelView {
  readonly form: ArgumentForm;
  readonly siteOf: (place: Place) => WireSite;
  readonly #value: Json;

  /** `value` is `sent` in the contract's form. */
  constructor(form: ArgumentForm, sent: Json, value: Json, maxDepth = Number.POSITIVE_INFINITY) {
    this.form = form;
    this.siteOf = wireSites(form.wire?.codec, sent, maxDepth);
    this.#value = value;
  }

  valueAt(place: Place): Json | undefined {
    return partAt(this.#value, place);
  }

  /** A key that the model chose is part of the value around it, and is hidden if that is sensitive. */
  pathOf(place: Place): string {
    const steps = generalSteps(this.form.version.input, place);
    const hidden = place.filter(
      (_, index) => steps[index] === "values" && sensitivityAt(this.form, place.slice(0, index)) === "inside",
    );
    return shownPath(this.siteOf(place).place, (key) => !hidden.includes(key));
  }

  /** Objects, arrays and JSON text are never quoted: an undeclared key's value may be anything. */
  quote(place: Place): Pick<Issue, "received"> {
    const value = this.valueAt(place);
    if (value === null) return { received: null };
    if (value === undefined || typeof value === "object" || sensitivityAt(this.form, place) !== "none")
      return {};
    if (typeof value !== "string") return { received: value };
    return LOOKS_LIKE_JSON.test(value) ? {} : { received: clip(value, MAX_QUOTED_BYTES) };
  }
}

/** Writes a place with `*` for each key that may not be shown, and only the start of a long one. */
export function shownPath(place: Place, mayShow: (key: string) => boolean): string {
  let path = "";
  for (const key of place) {
    if (typeof key === "number") path += formatPlace([key]);
    else path += (path && ".") + (mayShow(key) ? formatPlace([clip(key, 2 * MAX_QUOTED_BYTES)]) : "*");
  }
  return path || ".";
}
