import { posix } from "node:path";
import { getOwn } from "../../../runtime/core/json.js";
import { type BackendSettings, isHttp, serverOf } from "../../config/backends.js";
import type { Config } from "../../config/config.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { groupBy, wordSet } from "../../words/words.js";
import type { SourceContext } from "../source.js";
import type { Located } from "../tool-list.js";
import type { Group } from "./backends.js";
import { member, textAt } from "./description.js";
import type { Existing } from "./existing.js";
import { snakeWords } from "./names.js";
import { requestOf } from "./operations.js";

/** With the longest suffix, a backend's name still has at most 64 characters. */
const LONGEST_NAME = 36;
const PADDING = wordSet(
  "the api rest restful http web json public platform openapi swagger spec specification reference documentation doc",
);

/** The name of the API's main backend: the one that was asked for, or else one from its title that no other API has. */
export function backendName(
  asked: string | undefined,
  root: Located,
  groups: readonly Group[],
  backends: Config["backends"],
  existing: readonly Existing[],
): string {
  const namesFor = (name: string): string[] => groups.map(({ suffix }) => name + suffix);
  const isMcp = (name: string): boolean => !isHttp(getOwn(backends, name) ?? { url: "" });
  if (asked !== undefined) {
    // The name of a further backend, such as box_upload, stands for the API too.
    const suffix = groups.find((group) => group.suffix !== "" && asked.endsWith(group.suffix))?.suffix;
    const name = suffix && Object.hasOwn(backends, asked) ? asked.slice(0, -suffix.length) : asked;
    if (!namesFor(name).every((one) => /^[A-Za-z][\w-]{0,63}$/.test(one)))
      throw new UsageError(
        "--backend takes a short name such as payments: a letter, then letters, digits, `_` or `-`.",
      );
    if (namesFor(name).some(isMcp))
      throw new UsageError(`The backend ${name} is an MCP server. Choose another name.`);
    return name;
  }
  const stem = stemOf(root);
  const own = new Set(groups.flatMap(({ operations }) => operations.map(requestOf)));
  const bound = groupBy(existing, ({ backend }) => backend);
  // Its `url` may have been edited, so only the contracts that use a backend tell whose it is.
  const isAnothers = (name: string): boolean => {
    if (!Object.hasOwn(backends, name)) return false;

    const requests = bound.get(name) ?? [];
    return isMcp(name) || requests.filter(({ request }) => own.has(request)).length < requests.length / 2;
  };
  let name = stem;
  for (let number = 2; namesFor(name).some(isAnothers); number++) name = `${stem}${number}`;
  return name;
}

function stemOf(root: Located): string {
  const wordsIn = (text: string): string[] =>
    snakeWords(text.replace(/\([^()]*\)/g, "").toLowerCase()).filter(
      (word) => !PADDING.has(word) && !/^v?\d/.test(word),
    );
  const words = [textAt(member(root, "info"), "title"), posix.parse(root.at.file).name]
    .map(wordsIn)
    .find(({ length }) => length > 0);
  return (words ?? ["api"]).slice(0, 3).join("_").slice(0, LONGEST_NAME);
}

/**
 * Names the backend of each group in turn. A backend stays with the server that it was imported for, however the
 * description has grown, so that no call and no credential goes to another.
 */
export function groupNamer(
  { config, earlier = [] }: SourceContext,
  file: string,
): (usual: string, settings: BackendSettings) => string {
  const taken = new Set<string>();
  return (usual, settings) => {
    const server = serverOf(settings);
    const isFree = (name: string): boolean => {
      const present = getOwn(config.backends, name);
      if (taken.has(name)) return false;
      if (!present || serverOf(present) === server) return true;
      return (
        isHttp(present) && earlier.every((one) => one.backend !== name || (one.server ?? server) === server)
      );
    };
    const known = earlier
      .filter((one) => one.file === file && one.server === server)
      .flatMap(({ backend }) => backend ?? []);
    let name = known.includes(usual) ? usual : (known.find(isFree) ?? usual);
    for (let number = 2; !isFree(name); number++) name = `${usual}_${number}`;
    taken.add(name);
    return name;
  };
}
