// How far the token estimate is from a real tokenizer, on the half of the corpus that it was not fitted to.
import { getEncoding } from "js-tiktoken";
import { estimateTokens } from "../generator/words/tokens.js";
import { corpus, corpusServers } from "../test/support/corpus.js";
import type { ListedTool } from "./support/corpus.js";
import { halfOf } from "./support/halves.js";
import { median, printTable } from "./support/table.js";

if (!corpus) {
  console.error("This benchmark needs real tools: set TOOLC_CORPUS.");
  process.exit(2);
}

const texts: string[] = corpusServers()
  .filter(({ name }) => halfOf(name) === "held-out")
  .flatMap(({ tools }) => tools)
  .map(({ name, description, inputSchema }: ListedTool) =>
    JSON.stringify({ name, description, inputSchema }),
  );
const percent = (share = 0): string => `${(share * 100).toFixed(1)}%`;

printTable(
  `Error of the estimate for each of ${texts.length} tools`,
  (["o200k_base", "cl100k_base"] as const).map((name) => {
    const tokenizer = getEncoding(name);
    const errors = texts
      .map((text) => Math.abs(estimateTokens(text) / tokenizer.encode(text).length - 1))
      .sort((a, b) => a - b);
    return {
      Tokenizer: name,
      Median: percent(median(errors)),
      "95th percentile": percent(errors[Math.floor(errors.length * 0.95)]),
      Worst: percent(errors.at(-1)),
    };
  }),
);
