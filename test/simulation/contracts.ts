import { compileTools } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";

export const TIMEOUT_MS = 300;
export const WINDOW_MS = 1500;
export const LIMITS = { leaseMs: 400, approvalMs: 2500, backoffMs: 20, duplicateWindowMs: WINDOW_MS };

const once = "non_idempotent_write";
const key = ["item"];

/** Every class, in every scope that it can have, with and without a key. */
export const TOOLS = {
  look: { class: "read_only" },
  set: { class: "idempotent_write" },
  edit: { class: "repeatable_write" },
  poll: { class: "repeatable_write", assumed: true },
  guess: { class: once, scope: "task", assumed: true },
  add: { class: once, scope: "task" },
  insert: { class: once, scope: "task", resend: true },
  remove: { class: once, scope: "task" },
  ping: { class: once, scope: "call" },
  post: { class: once, scope: "conversation" },
  tip: { class: once, scope: "call", key },
  book: { class: once, scope: "task", key },
  pay: { class: once, scope: "conversation", key },
  wire: { class: once, scope: "conversation", key, resend: true },
  order: { class: once, scope: "conversation", key },
  refund: { class: once, scope: "conversation", key },
  enrol: { class: once, scope: "principal", key },
};

export const needsApproval = ({ tool }) => tool === "refund";
export const hasOptionalKey = ({ tool }) => tool === "order";
export const isParallel = ({ tool }) => ["look", "pay", "post"].includes(tool);

/** A later release gives every tool a version 2. A rename can be undone; a conversion cannot. */
export const RELEASES = {
  first: { field: "memo", offset: 0 },
  renamed: { field: "note", offset: 0, changes: [{ rename: { from: "memo", to: "note" } }] },
  converted: { field: "memo", offset: 100, changes: [{ convert: "memo" }] },
};

/** An input as a release spells it. */
export const spell = ({ memo, ...rest }, { field, offset }) => ({ ...rest, [field]: memo + offset });
export const unspell = (input, { field, offset }) => ({ item: input.item, memo: input[field] - offset });

function versionOf(name, version, { field, changes }) {
  const about = { tool: name };
  return contract(name, {
    version,
    changes,
    idempotency: TOOLS[name],
    retry: TOOLS[name].resend && { attempts: 2 },
    timeout: `${TIMEOUT_MS}ms`,
    parallel: isParallel(about),
    approval: needsApproval(about) ? "required" : "none",
    input: object(
      { item: { type: "string" }, [field]: { type: "integer" } },
      hasOptionalKey(about) ? [field] : ["item", field],
    ),
    output: object({ receipt: { type: "integer" } }, ["receipt"]),
    errors: {
      NOT_YET: { kind: "CONFLICT", message: "It is not ready.", repair: "Try later." },
      GONE: { kind: "RESOURCE_NOT_FOUND", message: "It no longer exists." },
      BUSY: { kind: "TEMPORARY_UNAVAILABLE", message: "The service is busy.", repair: "Try again." },
      FROZEN: { kind: "CONFLICT", message: "The account is frozen.", stop: true },
    },
  });
}

/** The generated tools of each release. */
export async function compileReleases() {
  const compiled = {};
  for (const [name, release] of Object.entries(RELEASES)) {
    const contracts = Object.keys(TOOLS).flatMap((tool) => [
      versionOf(tool, 1, RELEASES.first),
      ...(release.changes ? [versionOf(tool, 2, release)] : []),
    ]);
    compiled[name] = await preloaded(await compileTools(contracts));
  }
  return compiled;
}

/** An import would take real time. */
async function preloaded(tools) {
  const entries = Object.entries(tools).map(async ([name, tool]) => {
    const { definition } = await tool.load();
    const validators = await definition.loadValidators();
    const loaded = { definition: { ...definition, loadValidators: async () => validators } };
    return [name, { ...tool, load: async () => loaded }];
  });
  return Object.fromEntries(await Promise.all(entries));
}
