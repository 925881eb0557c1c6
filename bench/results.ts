// Time for results of growing size, through `task.handle` on Anthropic: checking an output, cutting it to 64 KiB
// and writing the messages; the same for attachments; and `repairHistory`. The floor is one `JSON.stringify` of the
// same data, which any application pays to send it. No peer cuts results or repairs histories on these terms.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { generate } from "../dist/index.js";
import { createGateway, type ExecutorContext, memoryLedger, repairHistory } from "../dist/runtime.js";
import { loadSearch } from "./support/search-tool.js";
import { median, printTable } from "./support/table.js";

const ROUNDS = 7;
const MB = 1_000_000;

const root = mkdtempSync(join(tmpdir(), "toolc-bench-"));
const contract = {
  name: "look",
  version: 1,
  purpose: "Look.",
  idempotency: "read_only",
  input: { type: "object" },
  attachments: ["image/*"],
};
mkdirSync(join(root, "contracts"));
writeFileSync(join(root, "package.json"), '{ "type": "module" }');
writeFileSync(join(root, "contracts", "look.yaml"), JSON.stringify(contract));
await generate({ root });

let run = (_: ExecutorContext): unknown => null;
const gateway = createGateway({
  tools: await loadSearch(root),
  executors: { look: { run: (_: unknown, ctx: ExecutorContext) => run(ctx) } },
  authorize: () => "allow",
  ledger: memoryLedger(),
});

let serial = 0;
const call = (): object => ({ type: "tool_use", id: `toolu_${++serial}`, name: "look", input: {} });

async function handle(executor: typeof run): Promise<void> {
  run = executor;
  const ids = { conversation: "c", id: `t${serial}`, principal: { id: "u" } };
  const task = await gateway.task({ provider: "anthropic", ...ids });
  const { calls } = await task.handle({ content: [call()], stop_reason: "tool_use" });
  if (calls[0]?.state !== "succeeded") throw new Error(calls[0]?.result);
}

async function timeOf(work: () => unknown): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times);
}

const rows: Record<string, string>[] = [];
async function measure(label: string, data: unknown, work: () => unknown): Promise<void> {
  const [ms, floor] = [await timeOf(work), await timeOf(() => JSON.stringify(data))];
  rows.push({ Work: label, ms: ms.toFixed(2), "Over the floor": (ms / floor).toFixed(1) });
}

const many = <Item>(length: number, item: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => item(index));
const OUTPUTS: Record<string, (bytes: number) => unknown> = {
  "A log": (bytes) => ({ exit_code: 0, log: "ok 12345 – a line\n".repeat(bytes / 20) }),
  Rows: (bytes) => ({ rows: many(bytes / 50, (id) => ({ id, name: `customer ${id}`, open: true })) }),
  "A map": (bytes) => Object.fromEntries(many(bytes / 20, (index) => [`key ${index}`, index])),
};
for (const [kind, make] of Object.entries(OUTPUTS)) {
  for (const bytes of [MB / 10, MB, 10 * MB]) {
    const output = make(bytes);
    await measure(`${kind}, ${bytes / MB} MB`, output, () => handle(() => output));
  }
}
for (const bytes of [MB / 10, 3 * MB]) {
  const data = Buffer.alloc(bytes, 7);
  await measure(`An image, ${bytes / MB} MB`, data.toString("base64"), () =>
    handle((ctx) => ctx.attach({ mediaType: "image/png", data })),
  );
}
for (const turns of [100, 10_000]) {
  const messages = many(turns, (index) => {
    const turn = { role: "assistant", content: [call()] };
    const result = { type: "tool_result", tool_use_id: `toolu_${serial}`, content: "Seen." };
    return index % 10 === 0 ? [turn] : [turn, { role: "user", content: [result] }];
  }).flat();
  await measure(`repairHistory, ${turns} turns`, messages, () => repairHistory("anthropic", messages));
}
printTable("Results", rows);
await gateway.close();
rmSync(root, { recursive: true });
