import { getOwn } from "../../runtime/core/json.js";
import { listOf } from "../../runtime/values/describe.js";
import type { BackendSettings } from "../config/backends.js";
import type { Config } from "../config/config.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import { isSame, keysOfBoth } from "./topics.js";

// These findings name settings and never quote one, since it may be a secret.

/** A backend whose address has changed, though it carries out released writes. */
export interface Redirection {
  backend: string;
  /** The new one, which no message shows. */
  address: string;
  /** The released names of those writes. */
  tools: Set<string>;
  finding: Finding;
}

const ADDRESS = ["url", "mcp", "command", "args", "cwd", "python"];

/** What differs under `backends` and `serve`. `released` are the newest versions of the tools that stay. */
export function checkSettings(
  was: Config,
  is: Config,
  file: string,
  released: readonly Contract[],
): { redirections: Redirection[]; warnings: Finding[] } {
  const redirections: Redirection[] = [];
  const warnings: Finding[] = [];
  const warn = (keys: string[], ...place: string[]): void => {
    if (keys.length === 0) return;
    const message = `\`${place.join(".")}\` differs in ${listed(keys)}.`;
    const remedy = "toolc cannot tell whether that guards less, so check it.";
    warnings.push(warning("settings-changed", placeIn(file, ...place), message, remedy));
  };
  for (const [backend, settings] of Object.entries(is.backends)) {
    const old = getOwn(was.backends, backend);
    const keys = old ? differingKeys(withoutEndSlash(old), withoutEndSlash(settings)) : [];
    const moved = keys.filter((key) => ADDRESS.includes(key));
    const writes = (moved.length > 0 ? released : []).filter(
      ({ policy }) => policy.backend?.name === backend && policy.idempotency.class !== "read_only",
    );
    warn(writes.length > 0 ? keys.filter((key) => !moved.includes(key)) : keys, "backends", backend);
    if (writes.length === 0) continue;
    const message = `The backend ${backend} differs in ${listed(moved)}: a write that was approved or sent before may now act elsewhere.`;
    redirections.push({
      backend,
      address: JSON.stringify(ADDRESS.map((key) => Reflect.get(settings, key))),
      tools: new Set(writes.map(({ name }) => name)),
      finding: error("safety-weakened", placeIn(file, "backends", backend), message, "Restore it."),
    });
  }
  warn(differingKeys(was.serve, is.serve), "serve");
  return { redirections, warnings };
}

function listed(keys: string[]): string {
  return listOf(
    keys.map((key) => `\`${key}\``),
    "and",
  );
}

function differingKeys<T extends object>(a: T, b: T): string[] {
  return keysOfBoth(a, b).filter((key) => !isSame(a[key], b[key]));
}

function withoutEndSlash(settings: BackendSettings): BackendSettings {
  return "url" in settings ? { ...settings, url: settings.url.replace(/\/$/, "") } : settings;
}
