import { contract } from "../support/project.js";

const fields = (required, optional = {}) => ({
  type: "object",
  required: Object.keys(required),
  properties: { ...required, ...optional },
});
const text = { type: "string" };
const idempotency = "non_idempotent_write";

export const CONTRACTS = [
  contract("ping", { input: fields({ host: text }) }),
  contract("stock", { input: fields({ sku: text }, { depot: text }) }),
  contract("list_depots"),
  contract("reserve", { idempotency, input: fields({ sku: text }, { count: { type: "integer" } }) }),
  contract("save_memo", { idempotency, input: fields({ name: text, body: text }) }),
  contract("host.tag", { input: fields({ labels: { type: "object", additionalProperties: text } }) }),
];
