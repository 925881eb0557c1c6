import { expect, test } from "vitest";
import { toolc, tsc } from "../support/command.js";
import { contract, tempProject, writeFiles } from "../support/project.js";
import { object } from "../support/schemas.js";

const APPLICATION = `
import { type AuthorizeRequest, createGateway, memoryLedger, type Task } from "toolc/runtime";
import { type Executors, tools } from "./generated/index.js";

declare const executors: Executors<{ db: string }>;
const ledger = memoryLedger();
const ids = { conversation: "c", id: "t", principal: { id: "u" } };

const gateway = createGateway({
  tools,
  executors,
  ledger,
  authorize: ({ tool, input, context }) => (tool === "pay" && input.cents > context.db.length ? "ask" : "allow"),
});
const task = await gateway.task({ ...ids, context: { db: "" }, provider: "openai", tools: ["pay"] });
export const choice: string | undefined = task.request.tool_choice;
const { approval } = await task.call({ id: "1", name: "pay", arguments: "{}" });
export const cents: number = approval?.tool === "pay" ? approval.input.cents : 0;
export const named: Task<typeof tools, "openai"> = task;
// @ts-expect-error the executors need a context
await gateway.task(ids);
// @ts-expect-error the context has another type
await gateway.task({ ...ids, context: { db: 1 } });
// @ts-expect-error there is no such tool
await gateway.task({ ...ids, context: { db: "" }, policy: { require: ["nope"] } });
// @ts-expect-error a task without a provider has no request
(await gateway.task({ ...ids, context: { db: "" } })).request;

// @ts-expect-error an executor is missing
createGateway({ tools, executors: { pay: executors.pay }, ledger, authorize: () => "allow" });
// @ts-expect-error the executors are swapped
createGateway({ tools, executors: { pay: executors.look, look: executors.pay }, ledger, authorize: () => "allow" });
// @ts-expect-error authorize must answer in words
createGateway({ tools, executors, ledger, authorize: () => true });

const inline = createGateway({
  tools,
  ledger,
  executors: {
    look: { run: (input) => input.q.length },
    // @ts-expect-error the contract declares no such error
    pay: { run: (input, ctx) => (input.cents > 0 ? { receipt: "r" } : ctx.fail("OTHER")) },
  },
  authorize: async () => "allow",
});
await inline.task(ids);

type Agent = { id: string; role: "agent" | "admin" };
const withRoles = createGateway({
  tools,
  executors,
  ledger,
  authorize: ({ principal }: AuthorizeRequest<typeof tools, { db: string }, Agent>) =>
    principal.role === "admin" ? "allow" : "deny",
});
await withRoles.task({ ...ids, context: { db: "" }, principal: { id: "u", role: "admin" } });
// @ts-expect-error the principal has no role
await withRoles.task({ ...ids, context: { db: "" } });
`;

test("the gateway is typed by its tools, executors and authorize", () => {
  const root = tempProject({
    "contracts/look.yaml": contract("look", { input: object({ q: { type: "string" } }, ["q"]) }),
    "contracts/pay.yaml": contract("pay", {
      input: object({ cents: { type: "integer" } }, ["cents"]),
      output: object({ receipt: { type: "string" } }, ["receipt"]),
      errors: { GONE: { kind: "CONFLICT", message: "Gone." } },
    }),
  });
  expect(toolc(root, ["generate"]).status).toBe(0);
  writeFiles(root, { "application.ts": APPLICATION });
  expect(tsc(root)).toBe("");
});
