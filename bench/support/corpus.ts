import { corpus, corpusServers } from "../../test/support/corpus.js";

export interface ListedTool {
  name: string;
  description?: string;
  inputSchema: Record<string, unknown>;
  outputSchema?: Record<string, unknown>;
}

/** `count` real tools with distinct names, spread evenly over those of the corpus that pass `keep`. */
export function realTools(count: number, keep: (tool: ListedTool) => boolean = () => true): ListedTool[] {
  if (!corpus) {
    console.error("This benchmark needs real tools: set TOOLC_CORPUS.");
    process.exit(2);
  }
  const all: ListedTool[] = corpusServers()
    .flatMap((server) => server.tools)
    .filter((tool: ListedTool) => tool.inputSchema?.type === "object" && keep(tool));
  return Array.from({ length: count }, (_, index) => {
    const tool = all[Math.floor((index * all.length) / count)] as ListedTool;
    return { ...tool, name: `t${index}_${tool.name.replace(/\W/g, "_")}`.slice(0, 56) };
  });
}
