// One process of a payments service: `node --import tsx server.js <release> <ledger> <bank>`. Each message is a request.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { postgresLedger } from "../../dist/postgres.js";
import { createGateway } from "../../dist/runtime.js";
import { scriptedResponse } from "../../dist/testing.js";

const [release, ledger, bank] = process.argv.slice(2);
const { tools } = await import(pathToFileURL(join(release, "generated/index.ts")).href);

/** The bank ignores idempotency keys, so only the gateway stands between a repeat and a second refund. */
const refund = {
  run({ payment, euros, cents = euros * 100 }, { context }) {
    appendFileSync(bank, `${payment} ${cents}\n`);
    if (context.losesAnswer) throw new Error("connection reset");
    return { receipt: `r-${payment}` };
  },
  convert: { v2: { cents: (euros) => euros * 100 } },
};
const executors = { refund, refund_payment: refund, look: { run: () => ({}) } };
const gateway = createGateway({ tools, executors, ledger: postgresLedger(ledger), authorize: () => "allow" });

/** A model that asks for five euros back, with whatever it is shown. */
function askModel({ tools: shown }, payment, id) {
  const tool = shown.find(({ name }) => name.startsWith("refund"));
  if (!tool) return scriptedResponse("openai", { id, calls: [{ id, name: "look", arguments: {} }] });
  const amount = "cents" in tool.parameters.properties ? { cents: 500 } : { euros: 5 };
  const call = { id, name: tool.name, arguments: { payment, card: "4111111111111111", ...amount } };
  return scriptedResponse("openai", { id, calls: [call] });
}

process.on("message", async ({ conversation, task: id, payment, response, losesAnswer }) => {
  const principal = { id: "ann" };
  const task = await gateway.task({
    provider: "openai",
    conversation,
    id,
    principal,
    context: { losesAnswer },
  });
  process.send(await task.handle(response ?? askModel(task.request, payment, id)));
});
process.on("disconnect", () => gateway.close());
process.send("ready");
