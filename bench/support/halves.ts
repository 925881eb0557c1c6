import { createHash } from "node:crypto";

/** Products that the corpus captures more than once. Their captures share wording, so they stay together. */
const RECURRING =
  /basic-memory|brave|browserbase|context7|deepwiki|docker-mcp|github|kubernetes|memory|obsidian|pinecone|playwright|postgres|searxng|tavily/;

export type Half = "tuning" | "held-out";

/** The half of the corpus that a server belongs to, by its file name alone. */
export function halfOf(file: string): Half {
  const server = (file.split("--")[1] ?? file).replace("server-docker", "docker-mcp");
  const product = RECURRING.exec(server)?.[0] ?? file;
  return createHash("sha256").update(product).digest().readUInt8(0) % 2 === 0 ? "tuning" : "held-out";
}
