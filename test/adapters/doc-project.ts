import { cpSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../providers/doc-code.js";
import { repository, tempProject } from "../support/project.js";

const PACKAGES = [
  "@modelcontextprotocol/server",
  "@standard-schema/spec",
  "ai",
  "@openai/agents",
  "@langchain/core",
  "@langchain/langgraph",
  "@langchain/openai",
  "langchain",
  "zod",
  "@photostructure/sqlite",
];

const APP = `
import { createGateway, memoryLedger } from "toolc/runtime";
import { Shop } from "./example/shop/shop.js";
import { executors } from "./executors/index.js";
import { tools } from "./generated/index.js";

export const shop = await Shop.open(":memory:");
export const gateway = createGateway({ tools, executors, authorize: () => "allow", ledger: memoryLedger() });
export const customerOf = async (id: string | null | undefined) => (id ? { id } : undefined);
`;

/** A user's project with the example's tools, the code of the adapters' pages, and the `app.ts` that it imports. */
export function docProject(files = {}) {
  const root = tempProject(
    {
      ...codeOf("reference/mcp.md"),
      ...codeOf("reference/adapters.md", "The AI SDK"),
      "app.ts": APP,
      ...files,
    },
    PACKAGES,
  );
  for (const path of ["generated", "executors", "example/shop", "runtime/ledger/open-sqlite.ts"])
    cpSync(join(repository, path), join(root, path), { recursive: true });
  return root;
}

export const ADA = { email: "ada@example.com", postal_code: "10115" };
export const REFUND = {
  payment_id: "pay_81",
  amount_cents: 600,
  reason: "damaged",
  destination: "original_method",
};
