import { compileTools } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";

export const TIMEOUT_MS = 300;
export const LIMITS = { leaseMs: 400, approvalMs: 2500, backoffMs: 20 };

const once = "non_idempotent_write";
const key = ["item"];

/** Every class, in every scope that it can have, with and without a key. */
export const TOOLS = {
  look: { class: "read_only" },
  ping: { class: once, scope: "call" },
  send: { class: once, scope: "task" },
  post: { class: once, scope: "conversation" },
  tip: { class: once, scope: "call", key },
  book: { class: once, scope: "task", key },
  pay: { class: once, scope: "conversation", key },
  enrol: { class: once, scope: "principal", key },
  refund: { class: once, scope: "conversation", key },
  dim: { class: "idempotent_write", scope: "call" },
  turn: { class: "idempotent_write", scope: "task" },
  rename: { class: "idempotent_write", scope: "conversation" },
};

export const isRead = ({ tool }) => TOOLS[tool].class === "read_only";
export const isIdempotent = ({ tool }) => TOOLS[tool].class === "idempotent_write";
export const needsApproval = ({ tool }) => tool === "refund";

/** The generated tools, already loaded: an import would take real time. */
export async function compileSimulated() {
  const contracts = Object.entries(TOOLS).map(([name, idempotency]) =>
    contract(name, {
      idempotency,
      timeout: `${TIMEOUT_MS}ms`,
      parallel: ["look", "pay", "post"].includes(name),
      approval: needsApproval({ tool: name }) ? "required" : "none",
      input: object({ item: { type: "string" }, memo: { type: "integer" } }, ["item", "memo"]),
      output: object({ receipt: { type: "integer" } }, ["receipt"]),
      errors: {
        NOT_YET: { kind: "CONFLICT", message: "It is not ready.", repair: "Try later." },
        GONE: { kind: "RESOURCE_NOT_FOUND", message: "It no longer exists." },
        BUSY: { kind: "TEMPORARY_UNAVAILABLE", message: "The service is busy.", repair: "Try again." },
        FROZEN: { kind: "CONFLICT", message: "The account is frozen.", stop: true },
      },
    }),
  );
  const entries = Object.entries(await compileTools(contracts)).map(async ([name, tool]) => {
    const { definition } = await tool.load();
    const validators = await definition.loadValidators();
    const loaded = { definition: { ...definition, loadValidators: async () => validators } };
    return [name, { ...tool, load: async () => loaded }];
  });
  return Object.fromEntries(await Promise.all(entries));
}
