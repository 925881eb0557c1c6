import { isAbsolute, posix } from "node:path";
import type { Place } from "../../runtime/core/json.js";
import { formatPlace } from "../../runtime/values/path.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import { foldCase } from "../ir/check-versions.js";
import type { Sources } from "../load/sources.js";
import type { BackendSettings } from "./backends.js";

const FOLDERS = ["contracts", "executors", "generated", "sandboxes", "replays"] as const;

/** The settings that hold folders. */
type Config = Record<(typeof FOLDERS)[number], string | false> & {
  backends: Record<string, BackendSettings>;
  python: { client?: string };
  emitters: { out: string }[];
};

/** A setting that names a folder. */
interface Folder {
  place: Place;
  path: string;
  set(path: string): void;
}

function folderAt<Key extends string>(
  holder: { [key in Key]?: string | false },
  key: Key,
  ...above: Place
): Folder[] {
  const path = holder[key];
  return typeof path === "string" ? [{ place: [...above, key], path, set: (to) => (holder[key] = to) }] : [];
}

/** Those of the emitters other than TypeScript's. */
export function otherFolders({ backends, python, emitters }: Config): Folder[] {
  return [
    ...Object.entries(backends).flatMap(([name, one]) =>
      "python" in one ? folderAt(one, "python", "backends", name) : [],
    ),
    ...folderAt(python, "client", "python"),
    ...emitters.flatMap((emitter, index) => folderAt(emitter, "out", "emitters", index)),
  ];
}

/** Gives each folder of `config` its plain spelling, and reports those that cannot be used. */
export function settleFolders(
  config: Config,
  written: Partial<Config>,
  sources: Sources,
  file: string,
): Finding[] {
  const findings: Finding[] = [];
  const report = (place: Place, message: string, remedy: string): void =>
    void findings.push(error("invalid-folder", placeIn(file, ...place), message, remedy));
  const own = FOLDERS.flatMap((key) => folderAt(config, key));
  const usable = [...own, ...otherFolders(config)].filter((folder) => {
    const { place, path: given } = folder;
    folder.path = posix.normalize(`${given.replaceAll("\\", "/")}/`).slice(0, -1);
    const isUsable =
      folder.path !== "." &&
      !isAbsolute(given) &&
      !/^[A-Za-z]:|\0/.test(given) &&
      !sources.isOutside(folder.path);
    if (isUsable) folder.set(folder.path);
    else {
      const message = `\`${formatPlace(place)}\` must be a folder inside the project, but is ${given}.`;
      report(place, message, `Give a path below the folder of ${file}, such as src/${place.at(-1)}.`);
      if (own.includes(folder)) folder.set(String(place[0]));
    }
    return isUsable;
  });
  for (const [index, inner] of usable.entries())
    for (const [other, outer] of usable.entries()) {
      const [a, b] = [foldCase(inner.path), foldCase(outer.path)];
      // No two folders may be the same, and nothing of the user's may lie among generated files.
      if (a === b ? index >= other : outer.place[0] !== "generated" || !a.startsWith(`${b}/`)) continue;
      const message = `\`${formatPlace(inner.place)}\` (${inner.path}) lies in \`${formatPlace(outer.place)}\` (${outer.path}).`;
      const isWritten = String(inner.place[0]) in written;
      report((isWritten ? inner : outer).place, message, "Give each a folder of its own.");
    }
  return findings;
}
