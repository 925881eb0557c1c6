// The tool that the benchmarks of single calls share, as zod and as a contract.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";

export const name = "search_orders";
export const description = "Find a customer's orders.";
export const schema = z.strictObject({
  customer_id: z.string().min(1).max(64),
  status: z.enum(["open", "paid", "shipped"]),
  limit: z.int().min(1).max(100),
  tags: z.array(z.string()).max(10),
  placed: z.strictObject({ after: z.string(), before: z.string() }),
});
export const output = z.object({ count: z.int() });
export const input = {
  customer_id: "cus_7",
  status: "paid",
  limit: 20,
  tags: ["gift", "express"],
  placed: { after: "2026-01-01", before: "2026-12-31" },
};

/** Makes a project of it in an empty folder. */
export async function compileSearch(root: string, idempotency: string): Promise<void> {
  const [given, returned] = [schema, output].map((side) => ({ ...z.toJSONSchema(side), $schema: undefined }));
  const contract = { name, version: 1, purpose: description, idempotency, input: given, output: returned };
  mkdirSync(join(root, "contracts"));
  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  writeFileSync(join(root, "contracts", "tool.yaml"), JSON.stringify(contract));
  await (await import("../../dist/index.js")).generate({ root });
}

export async function loadSearch(root: string) {
  return (await import(pathToFileURL(join(root, "generated", "index.ts")).href)).tools;
}
