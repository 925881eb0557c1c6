import { type Place, pointerTo } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import { nearest } from "../../runtime/values/nearest.js";
import type { Finding, Severity } from "./diagnostic.js";

export function error(code: string, at: Origin, message: string, remedy: string): Finding {
  return { code, severity: "error", at, message, remedy };
}

export function warning(code: string, at: Origin, message: string, remedy: string): Finding {
  return { code, severity: "warning", at, message, remedy };
}

export function onKey(finding: Finding): Finding {
  return { ...finding, onKey: true };
}

export function hasErrors(reports: readonly { severity: Severity }[]): boolean {
  return reports.some(({ severity }) => severity === "error");
}

/** A remedy that names the candidate which `text` was probably meant to be. */
export function suggest(text: string, candidates: Iterable<string>, otherwise: string): string {
  const meant = nearest(text, candidates);
  return meant === undefined ? otherwise : `Did you mean \`${meant}\`?`;
}

export function below(at: Origin, ...keys: Place): Origin {
  return { file: at.file, pointer: pointerTo(at.pointer, ...keys) };
}

export function placeIn(file: string, ...keys: Place): Origin {
  return { file, pointer: pointerTo("", ...keys) };
}
