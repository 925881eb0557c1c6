import { readFileSync, statSync } from "node:fs";
import { looksLikeText } from "../../runtime/http/content.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { MAX_FILE_MEGABYTES } from "../load/limits.js";

/** The prompt in the file of `--system`, which may be a pipe. Its line ends do not change what is sent. */
export function readSystem(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory())
    throw new UsageError(`--system takes the file that holds the prompt, but there is no file ${file}.`);
  if (stats.size > MAX_FILE_MEGABYTES * 2 ** 20)
    throw new UsageError(`${file} is larger than ${MAX_FILE_MEGABYTES} MB. Give --system a shorter prompt.`);
  const bytes = readFileSync(file);
  if (!looksLikeText(bytes))
    throw new UsageError(`${file} is not UTF-8 text. Save it with the encoding UTF-8.`);
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n").trim();
}
