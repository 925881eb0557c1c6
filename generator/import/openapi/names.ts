import { STOP_WORDS, verbOf } from "../../words/vocabulary.js";
import { fold, groupBy, wordsOf } from "../../words/words.js";
import { textAt } from "./description.js";
import type { Existing } from "./existing.js";
import type { Operation } from "./operations.js";

const MAX_LENGTH = 64;
const VERBS: Record<string, string> = {
  GET: "get",
  POST: "create",
  PUT: "update",
  PATCH: "update",
  DELETE: "delete",
};
/** Parts of a path that every operation has. */
const PREFIX = /^(api|rest|v\d[\w.]*|[\d.-]+)$/i;

/** Unlike the words that lint compares, these keep their digits: `v2`, `oauth2`, `ipv6`. */
export function snakeWords(text: string): string[] {
  const spaced = text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/OAuth|IPv(?=\d)/g, (word) => ` ${word.toLowerCase()}`)
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s(?![a-z]))[a-z])/g, " ");
  return spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

/** A name for each operation, which depends on the whole description and on no selection from it. */
export function nameOperations(operations: readonly Operation[]): Map<Operation, string> {
  const words = new Map(operations.map((operation) => [operation, ownWords(operation)]));
  const wordsFor = (operation: Operation): string[] => words.get(operation) as string[];

  // Names that differ only in their underscores would be one in code.
  for (const tell of [staticWords, parameterWords, methodWords]) {
    for (const rivals of groupBy(operations, (one) => fold(shorten(wordsFor(one)))).values()) {
      if (rivals.length === 1) continue;
      const told = rivals.map(tell);
      const common = new Set(told.reduce((all, own) => all.filter((word) => own.includes(word))));
      for (const [index, rival] of rivals.entries()) {
        const own = (told[index] as string[]).filter((word) => !common.has(word));
        const joint = own.length > 0 && tell === parameterWords ? ["by"] : [];
        words.set(rival, [...wordsFor(rival), ...joint, ...own]);
      }
    }
  }
  const counts = new Map<string, number>();
  return new Map(
    operations.map((operation) => {
      let name = shorten(wordsFor(operation));
      const first = fold(name);
      while (counts.has(fold(name))) {
        counts.set(first, (counts.get(first) as number) + 1);
        name = shorten([...wordsFor(operation), String(counts.get(first))]);
      }
      counts.set(fold(name), 1);
      return [operation, name];
    }),
  );
}

/** Puts the API's name before one that another API's tool has. A tool that got such a name keeps it. `own` has all the API's names. */
export function apartFrom(
  existing: readonly Existing[],
  api: string,
  backends: readonly string[],
  own: ReadonlySet<string>,
): (name: string) => string {
  const isOwn = new Map(existing.map(({ name, backend }) => [fold(name), backends.includes(backend)]));
  return (name) => {
    const longer = shorten([...snakeWords(api), ...name.split("_")]);
    const isFree = isOwn.get(fold(name)) ?? (own.has(longer) || !isOwn.get(fold(longer)));
    return isFree ? name : longer;
  };
}

function ownWords(operation: Operation): string[] {
  const id = textAt(operation, "operationId");
  const method = operation.method.toLowerCase();
  // FastAPI adds the path and the method to the function's name.
  const suffix = `${operation.path.replace(/\W/g, "_")}_${method}`;
  const words = snakeWords(
    id.endsWith(suffix) ? id.slice(0, -suffix.length) : id.replace(/Using[A-Z]+(_\d+)?$/, ""),
  );
  if (words.length === 0 || /^[\da-f-]{32,}$/.test(id)) return fromRequest(operation);
  return /^\d/.test(words[0] as string) ? [method, ...words] : words;
}

/** `GET /pets` is list_pets, `GET /pets/{id}` get_pet, and `POST /pets/{id}/cancel` cancel_pet. */
function fromRequest({ method, path }: Operation): string[] {
  const segments = path
    .replace(/\.json\b/g, "")
    .split(/[/#?:]/)
    .filter((segment) => segment !== "" && !PREFIX.test(segment));
  const isItem = (index: number): boolean => segments[index + 1]?.startsWith("{") === true;
  const one = (word: string): string => (/^[a-z]+$/.test(word) ? wordsOf(word).join("") : word);
  const words = segments.flatMap((segment, index) => {
    const own = snakeWords(segment.replace(/\{[^{}]*\}/g, " "));
    return isItem(index) ? own.map(one) : own;
  });
  const last = segments.at(-1)?.startsWith("{") ? undefined : words.at(-1);
  const others = words.slice(0, -1);
  if (last && method === "POST") return verbOf(last) ? [last, ...others] : ["create", ...others, one(last)];
  if (last && method === "GET" && one(last) !== last) return ["list", ...words];
  return [VERBS[method] ?? method.toLowerCase(), ...(words.length > 0 ? words : ["root"])];
}

function staticWords({ path }: Operation): string[] {
  return snakeWords(path.replace(/\{[^{}]*\}/g, " "));
}

function parameterWords({ path }: Operation): string[] {
  return (path.match(/\{[^{}]*\}/g) ?? []).map((name) => snakeWords(name).join("_")).filter(Boolean);
}

function methodWords({ method }: Operation): string[] {
  return [method.toLowerCase()];
}

/** Drops repeated and empty words first, and then the middle: the verb and the last words say the most. */
function shorten(all: readonly string[]): string {
  const words = [...all];
  while (words.join("_").length > MAX_LENGTH && words.length > 2) {
    const spare = words.findIndex(
      (word, index) => index > 0 && (words.includes(word, index + 1) || STOP_WORDS.has(word)),
    );
    words.splice(Math.max(spare, 1), 1);
  }
  const name = words.join("_");
  return name.length > MAX_LENGTH ? name.slice(0, MAX_LENGTH / 2) + name.slice(-MAX_LENGTH / 2) : name;
}
