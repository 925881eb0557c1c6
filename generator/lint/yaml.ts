import { createRequire } from "node:module";

/** The YAML library that knows comments and layout. Few runs need it, so it is loaded on first use. */
export function loadYaml(): typeof import("yaml") {
  return createRequire(import.meta.url)("yaml");
}
