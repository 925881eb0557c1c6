import type { Issue } from "../core/issue.js";
import { isObject, type Json, type Place } from "../core/json.js";
import type { DecodeFault } from "../values/decode.js";
import type { JsonFault } from "../values/parse-json.js";
import { formatPath } from "../values/path.js";
import { forEachSchema } from "../values/schema-tree.js";
import { type ArgumentFailure, cutOff, type Fault, failureOf, syntaxFailure } from "./failure.js";
import type { ArgumentForm, ArgumentLimits } from "./form.js";
import { adviceOnDigits, TOO_MANY_DIGITS } from "./large-numbers.js";
import { formsAt } from "./places.js";
import { sensitivityAt } from "./sensitivity.js";
import type { CopyFault } from "./to-json.js";
import { shownPath } from "./view.js";

type Words = Omit<Issue, "path">;

const REPEATED_KEY: Words = { problem: "key given twice", expected: "each key once" };

export function tooLarge({ argumentBytes }: ArgumentLimits): ArgumentFailure {
  const message =
    `The arguments are larger than ${argumentBytes} bytes, so nothing was run. ` +
    "Send shorter values, or split the work over several calls.";
  return syntaxFailure("ARGUMENTS_TOO_LARGE", message, "too-large");
}

export function tooSlow(): ArgumentFailure {
  const message =
    "A text took too long to check against its field's pattern, so nothing was run. " +
    "Send shorter texts that fit their patterns exactly.";
  return syntaxFailure("ARGUMENTS_TOO_LARGE", message, "too-slow");
}

export function tooDeep({ argumentDepth }: ArgumentLimits): ArgumentFailure {
  const message = `The arguments nest deeper than ${argumentDepth} levels, so nothing was run. Send a flatter value.`;
  return syntaxFailure("ARGUMENTS_TOO_LARGE", message, "too-deep");
}

/** Why the text of the arguments could not be read. None of it is quoted. */
export function badText(form: ArgumentForm, fault: JsonFault, limits: ArgumentLimits): ArgumentFailure {
  if (fault.reason === "cut-off") return cutOff();
  if (fault.reason === "too-deep") return tooDeep(limits);
  const expected =
    "the exact digits as a string if it is an id, or else a short number with an exponent, such as 7.2e18";
  const words =
    fault.reason === "unsafe-number" ? { problem: TOO_MANY_DIGITS, expected } : wordJsonFault(fault);
  const failure = failureOf([onWire(form, fault.place, fault.reason, words)], "syntax");
  if (fault.reason === "unsafe-number") return failure;
  const message =
    "The arguments are not valid JSON, so nothing was run. Call again with exactly one JSON object.";
  return { ...failure, code: "INVALID_JSON", message };
}

export function badValue(form: ArgumentForm, faults: CopyFault[], limits: ArgumentLimits): ArgumentFailure {
  if (faults.some(({ reason }) => reason === "too-deep")) return tooDeep(limits);
  const words = {
    problem: "not a JSON value",
    expected: "a string, finite number, boolean, null, array or plain object",
  };
  const found = faults.map(({ place, reason }) => onWire(form, place, reason, words));
  return { ...failureOf(found, "syntax"), code: "INVALID_JSON" };
}

export function decodeFault(form: ArgumentForm, fault: DecodeFault): Fault {
  const at = (words: Words, place = fault.place): Fault => onWire(form, place, fault.reason, words);
  switch (fault.reason) {
    case "repeated-key":
      return at(REPEATED_KEY);
    case "not-a-pair":
      return at({ problem: "not a pair", expected: 'pairs of the form {"key": a string, "value": …}' });
    case "gap":
      return at({ problem: "missing", expected: "a value, since a later item is given" });
    case "unknown-key":
      return at({ problem: "unknown key", expected: `only ${fault.allowed.join(", ")}` });
    case "json-text": {
      const { reason, place } = fault.fault;
      if (reason === "repeated-key") return at(REPEATED_KEY, [...fault.place, ...place]);
      if (reason === "too-deep") return at({ problem: "nested too deeply", expected: "a flatter value" });
      if (reason === "unsafe-number") {
        const expected = adviceOnDigits(formsAt(form.version.input, [...fault.field, ...place]));
        return at({ problem: TOO_MANY_DIGITS, ...(expected && { expected }) }, [...fault.place, ...place]);
      }
      const expected = 'a string that holds complete JSON, such as "{\\"a\\": 1}" or "\\"text\\""';
      return at({ ...wordJsonFault(fault.fault), expected });
    }
  }
}

function wordJsonFault({ reason, offset }: JsonFault): Words {
  if (reason === "repeated-key") return REPEATED_KEY;
  return {
    problem:
      reason === "cut-off" ? "its JSON ends too early" : `JSON syntax error at character ${offset + 1}`,
    expected:
      "double quotes around keys and strings, escaped line breaks, no trailing comma, nothing after the end",
  };
}

/**
 * A fault whose place is known only on the wire. Nothing tells there which node a key belongs to, so if the
 * tool has any sensitive node, the model is shown only keys that the schema names.
 */
function onWire(form: ArgumentForm, place: Place, reason: string, words: Words): Fault {
  const mayShow = (key: string): boolean =>
    namesOf(form).has(key) || (reason !== "syntax" && sensitivityAt(form, []) === "none");
  return {
    kind: `${generalWirePath(form, place)} ${reason}`,
    issue: () => ({ path: shownPath(place, mayShow), ...words }),
  };
}

/** A place on the wire with no index and no key that the model chose. */
export function generalWirePath(form: ArgumentForm, place: Place): string {
  const names = namesOf(form);
  return formatPath(
    place.map((key) => (typeof key === "number" ? "items" : names.has(key) ? { key } : "values")),
  );
}

const knownNames = new WeakMap<ArgumentForm, Set<string>>();

/** Every field name in the contract and in the schema that the model was shown. */
export function namesOf(form: ArgumentForm): Set<string> {
  const known = knownNames.get(form);
  if (known) return known;
  const names = new Set<string>();
  forEachSchema(form.version.input, (schema) => {
    if (schema.kind === "object") for (const { name } of schema.properties) names.add(name);
  });
  const collect = (node: Json): void => {
    if (typeof node !== "object" || node === null) return;
    if (isObject(node) && isObject(node.properties))
      for (const name of Object.keys(node.properties)) names.add(name);
    Object.values(node).forEach(collect);
  };
  collect(form.wire?.schema ?? null);
  knownNames.set(form, names);
  return names;
}
