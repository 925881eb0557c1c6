import { posix } from "node:path";
import type { ImportExtension } from "../config/config.js";
import type { ImportStyle } from "../config/conventions.js";
import { stringLiteral } from "../print/literal.js";

/** How one TypeScript file imports another. Both paths start from the same folder. */
export function specifierOf(importer: string, file: string, extension: ImportExtension): string {
  // Resolved first, so that a path may climb above the folder that it starts from.
  const path = posix.relative(posix.resolve(posix.dirname(importer)), posix.resolve(file));
  const specifier = path.startsWith("../") ? path : `./${path}`;
  if (extension === "ts") return specifier;
  // No resolver finds .mts or .cts without an extension.
  return (extension === "none" ? specifier.replace(/\.tsx?$/, "") : specifier).replace(
    /\.([cm]?)tsx?$/,
    ".$1js",
  );
}

/** A function that loads a generated file when it is called. */
export function loaderOf(importer: string, file: string, { extension, loadsBy }: ImportStyle): string {
  const specifier = stringLiteral(specifierOf(importer, file, extension));
  return loadsBy === "require" ? `async () => require(${specifier})` : `() => import(${specifier})`;
}

/** The kind of extension that an import was written with. */
export function extensionOf(specifier: string): ImportExtension {
  if (/\.[cm]?tsx?$/.test(specifier)) return "ts";
  return /\.[cm]?jsx?$/.test(specifier) ? "js" : "none";
}
