import { getOwn, isObject } from "../../core/json.js";
import { withChoices } from "../../values/choices.js";
import { nearest } from "../../values/nearest.js";
import type { Choices } from "../api/index.js";
import { type Catalogue, choiceName } from "./catalogue.js";
import type { Offers } from "./offers.js";

const MAX_VALUES = 10_000;

type Names = Pick<ReadonlySet<string>, "has">;

/** The names of the offered tools' fields with `x-choices`. */
export function neededChoices({ choices }: Catalogue, offered: Names | undefined): string[] {
  return [...choices].filter(([, tool]) => offered?.has(tool) ?? true).map(([name]) => name);
}

/** Each list sorted and without repeats, so that equal sets give a tool list the same bytes. */
export function readChoices({ choices: known }: Catalogue, given: unknown = {}): Choices {
  if (!isObject(given) || Symbol.iterator in given)
    throw new TypeError(
      '`choices` must be an object of lists, such as { "create_ticket.project": ["web"] }.',
    );
  const entries = Object.entries(given).map(([name, values]) => {
    if (!known.has(name)) {
      const meant = nearest(name, known.keys());
      const remedy = meant
        ? `Did you mean "${meant}"?`
        : "Mark it in the contract, and run `toolc generate`.";
      throw new TypeError(`"${name}" is not a field with \`x-choices\`. ${remedy}`);
    }
    if (!Array.isArray(values) || values.length > MAX_VALUES || !values.every(isText))
      throw new TypeError(
        `The choices for ${name} must be a list of up to ${MAX_VALUES} well-formed strings.`,
      );
    return [name, [...new Set(values)].sort()];
  });
  return Object.fromEntries(entries);
}

/** Without its values, a field would take any. */
export function requireChoices(needed: readonly string[], choices: Choices): void {
  const missing = needed.find((name) => !getOwn(choices, name));
  if (missing !== undefined)
    throw new TypeError(
      `${missing} has \`x-choices\`, so give its values: choices: { ${JSON.stringify(missing)}: [...] }. Or leave its tool out of \`tools\`.`,
    );
}

export function offerChoices(offers: Offers, choices: Choices): Offers {
  const listed = offers.listed.map((shown) =>
    shown.wire.choices
      ? { ...shown, wire: withChoices(shown.wire, (field) => getOwn(choices, choiceName(shown.tool, field))) }
      : shown,
  );
  return { ...offers, listed, choices };
}

export function completeChoices(catalogue: Catalogue, offered: Names | undefined, given: unknown): Choices {
  const choices = readChoices(catalogue, given);
  requireChoices(neededChoices(catalogue, offered), choices);
  return choices;
}

/** For a call without a task, which pins nothing. A call needs no list, so it is spared writing them in. */
export function withCallerChoices(
  catalogue: Catalogue,
  offers: Offers,
  given: unknown,
  isListing = true,
): Offers {
  if (catalogue.choices.size === 0 && given === undefined) return offers;
  const choices = completeChoices(catalogue, offers.byTool, given);
  return isListing ? offerChoices(offers, choices) : { ...offers, choices };
}

function isText(value: unknown): boolean {
  return typeof value === "string" && value.isWellFormed();
}
