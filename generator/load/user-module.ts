import { pathToFileURL } from "node:url";

let loader: Promise<unknown> | undefined;

/** Runs a TypeScript or JavaScript module of the user's, as `tsx` would, and returns what it exports. */
export async function importUserModule(path: string): Promise<Record<string, unknown>> {
  loader ??= Promise.all([import("tsx/esm/api"), import("tsx/cjs/api")]).then(([esm, commonJs]) => {
    esm.register();
    commonJs.register();
  });
  await loader;
  return import(pathToFileURL(path).href);
}
