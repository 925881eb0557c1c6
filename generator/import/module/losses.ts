import { listOf } from "../../../runtime/values/describe.js";
import type { Loss } from "./inspection.js";

export const ALWAYS_ASKS: Loss = {
  message:
    "decides by a function whether it needs approval. That function is not called, so the contract asks every time.",
  remedy:
    'To ask only sometimes, have the gateway\'s `authorize` return "ask" for those calls, then remove `approval`.',
};

/** Any tool may return a file, and one that its contract does not declare would fail the call. */
export const ANY_ATTACHMENT = ["*/*"];

/** Names those of a tool's settings that it has, and that nothing reads any more. */
export function unusedSettings(tool: object, keys: readonly string[]): Loss[] {
  const unused = keys.filter((key) => Reflect.get(tool, key)).map((key) => `\`${key}\``);
  if (unused.length === 0) return [];
  const message = `loses ${listOf(unused, "and")}, which toolc does not use.`;
  return [{ message, remedy: "Move what you still need into its contract or its executor." }];
}
