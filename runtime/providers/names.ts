import { fieldsOf } from "./fields.js";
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

/** The calls under the names that they are taken to mean. `others` are the application's own tools. */
export function withNamesResolved<Call extends { name: string }>(
  calls: readonly Call[],
  offered: OfferedNames,
  others: readonly string[],
): Call[] {
  const shown = { has: (name: string): boolean => offered.has(name) || others.includes(name) };
  return calls.map((call) => {
    const name = resolveName(call.name, shown) ?? call.name;
    return name === call.name ? call : { ...call, name };
  });
}

/** The names in entries of any provider's `tools` field. */
export function namesIn(entries: readonly unknown[]): string[] {
  return entries.flatMap((entry) => {
    const { name, function: inner, toolSpec, functionDeclarations = [] } = fieldsOf(entry);
    if (typeof name === "string") return name;
    return namesIn([inner, toolSpec, functionDeclarations].flat().filter(Boolean));
  });
}
