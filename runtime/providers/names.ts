import { VARIATIONS } from "./variations.js";

/** The names under which a model was shown its tools. */
export interface OfferedNames {
  has(name: string): boolean;
}

/**
 * The offered name that a model means by `functions.stock` and the like. Undefined unless there is exactly one
 * reading. Only known affixes come off: `crm.stock` may well be another tool than `stock`.
 */
export function resolveName(written: string, offered: OfferedNames): string | undefined {
  if (offered.has(written)) return written;
  const name = written.trim();
  const bare = VARIATIONS.nameAffixes.reduce((rest, { affix }) => rest.replace(affix, ""), name);
  // A contract named `tools.list` is shown as `tools_list`, and is then as likely to be meant as `list`.
  const asShown = name.replace(/[^\w-]/g, "_");
  return offered.has(bare) && (asShown === bare || !offered.has(asShown)) ? bare : undefined;
}
