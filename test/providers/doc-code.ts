import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../support/project.js";

export const SDKS = ["openai", "@anthropic-ai/sdk", "@google/genai", "@aws-sdk/client-bedrock-runtime"];

/** The code blocks of a page that name their file in a first comment, as `{ file: code }`. */
export function codeOf(page) {
  const blocks = readFileSync(join(repository, "docs", page), "utf8").matchAll(
    /```\w+\r?\n(?:\/\/|#) (\S+\.\w+)\r?\n(.*?)```/gs,
  );
  return Object.fromEntries([...blocks].map(([, file, code]) => [file, code]));
}
