// A fixed value can be a credential that nothing marks as one. Words about a backend reach pull requests and the
// catalogue, so they are made here, and hold none.
import type { Binding, FieldBinding } from "../../runtime/core/backend.js";
import { fieldOf, PLACEHOLDER, parseRequest, placeOf } from "../../runtime/core/http-binding.js";
import { formatPath, type PathStep } from "../../runtime/values/path.js";
import type { Contract } from "../ir/contract.js";
import { fieldTracker, type Interval } from "./interval.js";

const HIDDEN = "…";
const ONLY_FIELD = /^\{[^{}]+\}$/;
/** Such as the token in a webhook's path: it is longer than a word, and has digits or capitals in a row. */
const LONG_RUN = /[A-Za-z0-9]{16,}/g;
const NO_WORD = /\d.*\d|[A-Z]{3}/;

/** A request without the values of its parameters, and without any part of its path that looks like a token. */
export function shownRequest(request: string): string {
  const line = parseRequest(request);
  if (!line) return HIDDEN;
  const segments = line.path.split("/").map((segment) => {
    const [name = "", ...parameters] = segment.split(";");
    const runs = name.replace(PLACEHOLDER, " ").match(LONG_RUN) ?? [];
    return [runs.some((run) => NO_WORD.test(run)) ? HIDDEN : name, ...parameters.map(shownPair)].join(";");
  });
  const query = line.query && `?${line.query.split("&").map(shownPair).join("&")}`;
  return `${line.method} ${segments.join("/")}${query}`;
}

function shownPair(pair: string): string {
  // A token in base64 may end in `=`.
  const [, name = "", value = pair] = /^([^=]*=)([^=].*)$/.exec(pair) ?? [];
  return name + (ONLY_FIELD.test(value) ? value : HIDDEN);
}

export function shownField(how: FieldBinding | undefined): FieldBinding | undefined {
  return how?.value === undefined ? how : { ...how, value: HIDDEN };
}

/** All that the words leave out. Empty if there is nothing. */
export function hiddenIn(backend: Binding | undefined): string {
  const { request, fields = {} } = backend ?? {};
  const values = Object.values(fields).flatMap(({ value }) =>
    value === undefined ? [] : JSON.stringify(value),
  );
  return [...(request && shownRequest(request) !== request ? [request] : []), ...values].join("\n");
}

/** Says that a tool's calls are carried out elsewhere, if they are, without a full stop. */
export function targetChange(before: Contract, after: Contract, interval: Interval): string | undefined {
  const [was, is] = [before.policy.backend, after.policy.backend];
  if (!was && !is) return undefined;
  if (targetOf(was, fieldTracker(before, after, "input", interval)) === targetOf(is, (path) => path))
    return undefined;
  const [wasAt, isAt] = [describeTarget(was), describeTarget(is)];
  return wasAt === isAt
    ? `Calls to ${isAt} now have other values in their address`
    : `Calls went to ${wasAt}, and now go to ${isAt}`;
}

/** A placeholder stands for the field that fills it, so that renaming either changes nothing. */
function targetOf(backend: Binding | undefined, track: (path: PathStep[]) => PathStep[]): string {
  const request = backend?.request?.replace(
    PLACEHOLDER,
    (_, name) => `{${formatPath(track([{ key: fieldOf(name, backend.fields) }]))}}`,
  );
  return JSON.stringify([backend?.name, request?.trim().replace(/ +/, " "), backend?.tool]);
}

function describeTarget(backend: Binding | undefined): string {
  if (!backend) return "its executor";
  return `\`${backend.request ? shownRequest(backend.request) : backend.tool}\` of ${backend.name}`;
}

/** Where the backend finds a field, such as "the header `x-account`". */
export function describePlace({ request }: Binding, field: string, how: FieldBinding): string {
  const line = request === undefined ? undefined : parseRequest(request);
  const [place, name] = [line && placeOf(line, field, how), how.name ?? field];
  if (place === "path" || place === "whole-body") return `the ${place.replace("-", " ")}`;
  return place === "header"
    ? `the header \`${name.toLowerCase()}\``
    : `the ${place ?? "argument"} \`${name}\``;
}
