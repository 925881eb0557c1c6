import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isObject } from "../../../core/json.js";
import { PROVIDERS } from "../../../core/wire.js";
import { BUNDLE_FORMAT, LAYERS, type ReplayBundle } from "../../api/bundle.js";

/** Replaying a call that was too large takes a text of the limit's size. */
const MAX_ARGUMENT_BYTES = 2 ** 28;

export class UnreadableBundle extends Error {
  override readonly name = "UnreadableBundle";
  readonly remedy: string;

  constructor(message: string, remedy = "Give a file that the gateway saved, as it was saved.") {
    super(message);
    this.remedy = remedy;
  }
}

type Test = (value: unknown) => boolean;
type Fields = { [key: string]: Test | Fields | [Fields] };

const text: Test = (value) => typeof value === "string";
const among =
  (members: readonly unknown[]): Test =>
  (value) =>
    members.includes(value);
const optional =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value);
const texts: Test = (value) => Array.isArray(value) && value.every(text);
const layer = among(Object.keys(LAYERS));
const amount: Test = (value) => typeof value === "number" && value >= 0;

/** What a replay reads. Other keys are passed over, so that a later release can add some to this format. */
const FORMAT_1: Fields = {
  time: text,
  provider: optional(among(PROVIDERS)),
  model: optional(text),
  promptVersion: optional(text),
  toolChoice: (value) => text(value) || (isObject(value) && texts(value.require)),
  limits: { argumentBytes: amount, argumentDepth: amount },
  failure: { class: layer, code: text, callId: optional(text) },
  outcome: { next: text, stopCode: optional(text) },
  calls: [
    {
      id: text,
      tool: optional(text),
      nearest: optional(text),
      version: optional(amount),
      arguments: optional(text),
      decidedBy: among(["protocol", "arguments", "later"]),
      state: text,
      error: optional((value) => isObject(value) && text(value.code) && layer(value.class)),
      faults: optional(texts),
      retries: amount,
      timeoutStage: optional(text),
    },
  ],
};

/** The path of the first part that does not fit. */
function misfit(shape: Fields[string], value: unknown, path: string): string | undefined {
  if (typeof shape === "function") return shape(value) ? undefined : path;
  if (Array.isArray(shape)) {
    if (!Array.isArray(value)) return path;
    return value.map((item, index) => misfit(shape[0], item, `${path}[${index}]`)).find(Boolean);
  }
  if (!isObject(value)) return path;
  return Object.entries(shape)
    .map(([key, part]) => misfit(part, value[key], path ? `${path}.${key}` : key))
    .find(Boolean);
}

export function readBundle(file: string): ReplayBundle {
  const content = new TextDecoder().decode(readFileSync(file));
  let value: unknown;
  try {
    value = JSON.parse(content);
  } catch {
    throw new UnreadableBundle("This is not a replay bundle: it is not JSON in UTF-8.");
  }
  const format = isObject(value) ? value.format : undefined;
  if (typeof format === "number" && format > BUNDLE_FORMAT) {
    const message = `This bundle has format ${format}, and this toolc reads formats up to ${BUNDLE_FORMAT}.`;
    throw new UnreadableBundle(message, "Upgrade toolc.");
  }
  const wrong = format === BUNDLE_FORMAT ? misfit(FORMAT_1, value, "") : "format";
  if (wrong) throw new UnreadableBundle(`This is not a replay bundle: \`${wrong}\` is missing or wrong.`);
  const bundle = value as ReplayBundle;
  if (bundle.calls.some(({ tooLarge }) => tooLarge) && bundle.limits.argumentBytes > MAX_ARGUMENT_BYTES) {
    throw new UnreadableBundle(`A call of more than ${MAX_ARGUMENT_BYTES} bytes cannot be replayed.`);
  }
  return bundle;
}

/** The file itself, or the `.json` files in and below a folder. */
export function bundleFiles(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith(".") && (entry.isDirectory() || /\.json$/i.test(entry.name)))
    .flatMap(({ name }) => bundleFiles(join(path, name)))
    .sort();
}
