import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../support/project.js";

export const SDKS = ["openai", "@anthropic-ai/sdk", "@google/genai", "@aws-sdk/client-bedrock-runtime"];

/**
 * The code blocks of a page that name their file in a first comment, as `{ file: code }`.
 * With a `heading`, only those of that second-level section.
 */
export function codeOf(page, heading) {
  const whole = readFileSync(join(repository, "docs", page), "utf8");
  const text = heading ? whole.split(/^## /m).find((part) => part.split(/\r?\n/)[0] === heading) : whole;
  if (text === undefined) throw new Error(`${page} has no section "${heading}".`);
  const blocks = text.matchAll(/```\w+\r?\n(?:\/\/|#) (\S+\.\w+)\r?\n(.*?)```/gs);
  return Object.fromEntries([...blocks].map(([, file, code]) => [file, code]));
}
