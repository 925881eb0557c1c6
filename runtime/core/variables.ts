import type { Environment } from "./backend.js";
import { credentialsInUrl, isCredential, namesCredential, partsOfCredential } from "./credentials.js";

export const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

/** A backend's settings with their variables filled in. */
export interface Expanded<Settings> {
  settings: Settings;
  /** The values of those variables that may be credentials, for a `Redactor`. */
  secrets: string[];
}

/** Fills in each `${VARIABLE}`. `TOOLC_<NAME>_URL` stands in for the setting `urlKey`, variables and all. */
export function expandVariables<Settings extends object>(
  backend: string,
  written: Settings,
  env: Environment,
  urlKey?: keyof Settings & string,
): Expanded<Settings> {
  const url = urlKey && env[urlVariable(backend)];
  const secrets = new Set<string>(credentialsInUrl(url ?? ""));
  const missing = new Set<string>();
  const fill = (text: string, setting: string): string =>
    text.replace(VARIABLE, (_, name: string, offset: number) => {
      const value = env[name] ?? "";
      if (!value) missing.add(name);
      const before = text.slice(0, offset);
      const isHost = /^https?:\/\/[^/?]*$/.test(before);
      // In `?api_key=${A}` and `--token=${A}`, the nearer name says more.
      const label = /([\w-]+)=$/.exec(before)?.[1] ?? "";
      const isSecret = namesCredential(label) || isCredential(value, name, setting);
      const parts = isSecret && !isHost ? partsOfCredential(value, label || setting) : [];
      for (const secret of [...parts, ...credentialsInUrl(value)]) secrets.add(secret);
      return value;
    });
  const settings = JSON.parse(
    JSON.stringify(url ? { ...written, [urlKey]: undefined } : written),
    // An address is no credential, but a variable in its path may be.
    (key, value) => (typeof value === "string" ? fill(value, value.startsWith("http") ? "" : key) : value),
  );
  if (missing.size > 0) {
    const names = [...missing].join(", ");
    throw new TypeError(
      `The backend ${backend} needs these environment variables, which are not set: ${names}.`,
    );
  }
  return { settings: url ? { ...settings, [urlKey]: url } : settings, secrets: [...secrets] };
}

export function urlVariable(backend: string): string {
  return `TOOLC_${backend.toUpperCase().replaceAll("-", "_")}_URL`;
}

/** The names of the variables in a backend's settings. */
export function variablesOf(settings: object): string[] {
  return [...new Set([...JSON.stringify(settings).matchAll(VARIABLE)].map(([, name]) => name as string))];
}
