import type { Environment } from "./backend.js";

const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

/** A backend's settings with their variables filled in. */
export interface Expanded<Settings> {
  settings: Settings;
  /** The values of the variables. Any of them may be a credential. */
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
  const secrets = new Set<string>();
  const missing = new Set<string>();
  const fill = (_: string, name: string): string => {
    const value = env[name];
    if (value) secrets.add(value);
    else missing.add(name);
    return value ?? "";
  };
  const settings = JSON.parse(
    JSON.stringify(url ? { ...written, [urlKey]: undefined } : written),
    (_, value) => (typeof value === "string" ? value.replace(VARIABLE, fill) : value),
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
