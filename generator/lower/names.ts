import { createHash } from "node:crypto";
import type { Dialect, NameRule } from "./dialects.js";

const HASH_LENGTH = 8;

/** Keeps names apart that are alike once they have been cut or respelt. */
export function nameHash(name: string): string {
  return createHash("sha256").update(name).digest("hex").slice(0, HASH_LENGTH);
}

/** The name itself where the rule allows it; else one that depends on this name alone. */
export function legalName(name: string, rule: NameRule | undefined): string {
  if (!rule || (name.length <= rule.maxLength && /^[A-Za-z_]\w*$/.test(name))) return name;
  const unaccented = name.normalize("NFKD").replace(/\p{M}/gu, "");
  let legal = unaccented.replace(/\W/gu, (sign) => (rule.signs.includes(sign) ? sign : "_"));
  if (rule.startsWithLetter && !/^[A-Za-z_]/.test(legal)) legal = `_${legal}`;
  // Cutting a name, or blanking another script, would make different names alike.
  if (legal !== "" && legal.length <= rule.maxLength && /^[ -~]*$/.test(unaccented)) return legal;
  return `${legal
    .replace(/_+/g, "_")
    .slice(0, rule.maxLength - HASH_LENGTH - 1)
    .replace(/_$/, "")}_${nameHash(name)}`;
}

/** The signs that tell a field from its neighbours, as in `Sent<` and `Sent>`. */
const SIGN_WORDS: Record<string, string> = {
  "<=": "lte",
  ">=": "gte",
  "!=": "ne",
  "<>": "ne",
  "==": "eq",
  "<": "lt",
  ">": "gt",
  "=": "eq",
  "!": "not",
  "+": "plus",
  "%": "percent",
};
const SIGNS = /[\s_]*(<>|[<>!=]=|[<>=!+%])[\s_]*/g;

/** `legalName` for a property, with words for the signs that mean something. */
export function legalKey(name: string, rule: NameRule | undefined): string {
  if (!rule) return name;
  const spelt = name.replace(SIGNS, (found, sign: string, at: number) => {
    if ([...sign].every((one) => rule.signs.includes(one))) return found;
    return `${at > 0 ? "_" : ""}${SIGN_WORDS[sign]}${at + found.length < name.length ? "_" : ""}`;
  });
  return legalName(spelt, rule);
}

/** A renamed field's description keeps what its new name has lost, and what other texts call it. */
export function originalNameNote(name: string): string {
  return `Stands for ${JSON.stringify(name)}.`;
}

/** MCP has no conversation to pin a version to, so there the name carries it. */
export function wireToolName(name: string, version: number, dialect: Dialect): string {
  const versioned = dialect.provider === "mcp" && version > 1 ? `${name}_v${version}` : name;
  return legalName(versioned, dialect.toolName);
}

/** Takes `wanted`, or the first numbered form of it that is free. */
export function takeName(wanted: string, taken: Set<string>, maxLength = Number.POSITIVE_INFINITY): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) {
    name = `${wanted.slice(0, maxLength - String(count).length - 1)}_${count}`;
  }
  taken.add(name);
  return name;
}

/** One wire name for each property name. Legal names never give way to changed ones. */
export function wireKeys(names: readonly string[], rule: NameRule | undefined): Map<string, string> {
  const legal = new Map(names.map((name) => [name, legalKey(name, rule)]));
  const taken = new Set(names);
  for (const [name, wanted] of legal)
    if (wanted !== name) legal.set(name, takeName(wanted, taken, rule?.maxLength));
  return legal;
}
