// Plays the case that the first argument names, in the project of the current folder, and prints the answer.
import { pathToFileURL } from "node:url";
import { createGateway, memoryLedger } from "../../dist/runtime.js";
import { CASES } from "./excessive-calls.js";

const { provider, send } = CASES.find(({ title }) => title === process.argv[2]) as (typeof CASES)[number];
const gateway = createGateway({
  tools: (await import(pathToFileURL("generated/index.ts").href)).tools,
  executors: { note: { run: () => ({}) } },
  authorize: () => "allow",
  ledger: memoryLedger(),
  onEvent: () => {},
  replays: () => {},
});
const task = await gateway.task({ provider, conversation: "c", id: "t", principal: { id: "u" } });
try {
  const { state, error } = await send(task);
  console.log(error?.code ?? state);
} catch (error) {
  console.log(String(error).split(". ")[0]);
}
await gateway.close();
