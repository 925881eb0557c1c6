// An MCP server on stdio whose answers are too much, in the way that its argument names.
import { createInterface } from "node:readline";

const deep = "[".repeat(100_000) + "]".repeat(100_000);
const serverInfo = { name: "excessive", version: "1" };
const LISTS = {
  pages: (id) => JSON.stringify({ tools: [{ description: "x".repeat(2 ** 21) }], nextCursor: String(id) }),
  deep: () => `{"tools":${deep}}`,
  long: () => `"${"x".repeat(2 ** 26)}"`,
};
const RESULTS = {
  initialize: () =>
    JSON.stringify({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo }),
  "tools/list": LISTS[process.argv[2]],
  "tools/call": (_, { arguments: { isError } }) =>
    `{"content":[],"isError":${isError},"structuredContent":{"a":${deep}}}`,
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(`{"jsonrpc":"2.0","id":${id},"result":${RESULTS[method](id, params)}}`);
});
