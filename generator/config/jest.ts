import { childOf } from "../../runtime/core/json.js";
import type { Sources } from "../load/sources.js";
import { findUp } from "./find-up.js";

const CONFIG_FILES = ["js", "ts", "mjs", "mts", "cjs", "cts", "json"].map(
  (ending) => `jest.config.${ending}`,
);

/** What jest's settings seem to say. They may be a program, so their text is searched and never run. */
export interface JestSettings {
  /** Whether TypeScript runs as ES modules, which have no `require`. */
  isEsm: boolean;
  /** Whether `./x.js` finds x.ts. */
  mapsJs: boolean;
  hasTransform: boolean;
  /** Whether only files named like x.spec.ts are tests, as in NestJS. */
  takesOnlySpecs: boolean;
}

export function jestSettingsOf(sources: Sources, folder: string): JestSettings {
  const texts = [...findUp(sources, folder, [...CONFIG_FILES, "package.json"])].map((file) => {
    const source = sources.open(file);
    return file.endsWith("package.json") ? JSON.stringify(childOf(source.parsed.value, "jest")) : source.text;
  });
  // `jest --init` writes every option as a comment.
  const text = texts.find(Boolean)?.replace(/^\s*(\/\/.*|\/\*[\s\S]*?\*\/)/gm, "") ?? "";
  const [, pattern = ""] = /\btest(?:Regex|Match)["']?\s*:\s*(\[[^\]]*|[^\s,]+)/.exec(text) ?? [];
  return {
    isEsm: /extensionsToTreatAsEsm|ts-jest\/presets\/[\w-]*esm|Esm\w*Preset/.test(text),
    mapsJs: /\\\.js\$?["']\s*:\s*["']\$1["']|\bresolver["']?\s*:/.test(text),
    hasTransform: /\b(preset|transform|projects)\b|ts-jest|next\/jest/.test(text),
    takesOnlySpecs: pattern.includes("spec") && !pattern.includes("test"),
  };
}
