import { compileTools } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";

const text = { type: "string" };
const integer = { type: "integer" };
const once = "non_idempotent_write";
const errors = {
  NOT_YET: { kind: "CONFLICT", message: "It is not ready.", repair: "Prepare it first." },
  GONE: { kind: "RESOURCE_NOT_FOUND", message: "It no longer exists." },
  BUSY: { kind: "TEMPORARY_UNAVAILABLE", message: "The service is busy.", repair: "Try again." },
  FORBIDDEN: { kind: "NOT_AUTHORIZED", message: "It belongs to someone else." },
  FROZEN: { kind: "CONFLICT", message: "The account is frozen.", stop: true },
};
const query = object({ q: text });
const message = object({ to: text, body: text }, ["to"]);
const payment = object({ invoice: text, cents: integer, memo: text }, ["invoice", "cents"]);
const lamp = object({ on: { type: "boolean" } }, ["on"]);
const tool = (name, fields) => contract(name, { input: query, errors, ...fields });

/** The tools that the gateway's tests share. Those named `hasty_` time out almost at once. */
export const compileShared = () =>
  compileTools([
    tool("look"),
    tool("hasty_look", { timeout: "30ms" }),
    tool("solo_look", { parallel: false }),
    tool("count_guests", { output: object({ count: integer }, ["count"]) }),
    tool("book", { input: object({ day: { type: "string", format: "date" }, seats: integer }, ["day"]) }),
    tool("set_price", { input: object({ cents: integer, label: text }, ["cents", "label"]) }),
    tool("send", { idempotency: { class: once, statusTool: "look" }, input: message }),
    tool("hasty_send", { idempotency: { class: once, statusTool: "look" }, input: message, timeout: "30ms" }),
    tool("note", { idempotency: once, output: object({ id: text }, ["id"]) }),
    tool("ping", { idempotency: { class: once, scope: "call" } }),
    tool("pay", { idempotency: { class: once, key: ["invoice"] }, input: payment }),
    tool("hasty_pay", { idempotency: { class: once, key: ["invoice"] }, input: payment, timeout: "30ms" }),
    tool("pay_per_task", { idempotency: { class: once, key: ["invoice"], scope: "task" }, input: payment }),
    tool("pay_for_good", {
      idempotency: { class: once, key: ["invoice"], scope: "principal" },
      input: payment,
    }),
    tool("pay_together", { idempotency: { class: once, key: ["invoice"] }, input: payment, parallel: true }),
    tool("set_lamp", { idempotency: "idempotent_write", input: lamp }),
    tool("hasty_lamp", { idempotency: "idempotent_write", input: lamp, timeout: "30ms" }),
    tool("refund", { idempotency: once, input: object({ cents: integer }, ["cents"]), approval: "required" }),
    tool("post", { idempotency: { class: once, scope: "conversation" }, input: message }),
    tool("order", { idempotency: { class: once, key: ["body"] }, input: message }),
    tool("charge", { idempotency: { class: once, resend: true }, input: payment, timeout: "30ms" }),
    tool("shell", { idempotency: "repeatable_write", timeout: "2s" }),
    tool("get_status", { idempotency: { class: "repeatable_write", assumed: true } }),
    tool("sync", { idempotency: { class: once, assumed: true } }),
    tool("issue_card", {
      idempotency: { class: once, key: ["to"] },
      input: object({ to: text, pin: { ...text, "x-sensitive": true } }, ["to"]),
      output: object({ id: text, number: { ...text, "x-sensitive": true } }, ["id"]),
    }),
    tool("freeze_card", {
      input: object({
        id: { ...text, "x-from": "issue_card.id" },
        number: { ...text, "x-sensitive": true, "x-from": "issue_card.number" },
      }),
    }),
    tool("unsync", { idempotency: { class: once, assumed: true } }),
    tool("cancel_note", {
      idempotency: once,
      approval: "required",
      input: object({ id: { ...text, "x-sensitive": true, "x-from": "note.id" } }, ["id"]),
    }),
    tool("verify"),
    tool("verify_by_phone"),
    tool("close_account", {
      idempotency: once,
      dependsOn: [{ tool: ["verify", "verify_by_phone"], required: true }],
    }),
    tool("ship", { idempotency: once, dependsOn: ["weigh"] }),
    tool("weigh", { idempotency: "idempotent_write" }),
    tool("list_orders", {
      output: object({ owner: text, orders: { type: "array", items: object({ id: text }) } }),
    }),
    tool("get_orders", {
      input: object({
        id: { ...text, "x-from": "list_orders.orders[].id" },
        more: { type: "array", items: { ...text, "x-from": ["list_orders.orders[].id", "note.id"] } },
      }),
    }),
    tool("log_in", {
      idempotency: once,
      input: object(
        { api_token: { ...text, maxLength: 24, "x-sensitive": true }, mode: { enum: ["fast", "safe"] } },
        ["api_token"],
      ),
    }),
  ]);
