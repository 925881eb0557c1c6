import { partAt } from "../../../runtime/core/json.js";
import { discoverContracts } from "../../load/discover.js";
import type { SourceContext } from "../source.js";

/** A contract of the project that has a backend. */
export interface Existing {
  name: string;
  backend: string;
  request: string;
}

/** What earlier imports have left, which this one must keep clear of. */
export function existingTools({ sources, config, folder }: SourceContext): Existing[] {
  if (Object.keys(config.backends).length === 0) return [];
  const folders = [...new Set([config.contracts, folder])].filter(
    (one) => one !== "" && !sources.isOutside(one),
  );
  return folders
    .flatMap((one) => discoverContracts(sources, one).files)
    .flatMap((file) => {
      const at = (...place: string[]): string => String(partAt(sources.open(file).parsed.value, place) ?? "");
      const backend = at("backend", "name");
      return backend ? [{ name: at("name"), backend, request: at("backend", "request") }] : [];
    });
}
