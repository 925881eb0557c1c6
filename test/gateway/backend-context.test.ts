import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createGateway, memoryLedger } from "toolc/runtime";
import { describe, expect, onTestFinished, test } from "vitest";
import { toolc } from "../support/command.js";
import { brief, PRINCIPAL, send } from "../support/gateway.js";
import { contract, tempProject } from "../support/project.js";

const input = { type: "object", required: ["ref"], properties: { ref: { type: "string" } } };
const payment = (name, idempotency, more = {}) =>
  contract(name, {
    idempotency: { class: "non_idempotent_write", ...idempotency },
    backend: {
      name: "bank",
      request: "POST /accounts/{account}/payments",
      fields: {
        account: { from: "context.account.id" },
        "Idempotency-Key": { in: "header", from: "idempotencyUuid" },
      },
    },
    input,
    ...more,
  });

const root = tempProject({
  "toolc.yaml": { backends: { bank: { url: "http://127.0.0.1:1" } } },
  "contracts/pay.yaml": payment("pay"),
  "contracts/keyed.yaml": payment("keyed", { key: ["ref"] }),
  "contracts/resent.yaml": payment("resent", { resend: true }, { retry: { attempts: 1 } }),
  "contracts/secret.yaml": payment(
    "secret",
    {},
    {
      input: {
        type: "object",
        properties: { card: { type: "string", "x-sensitive": true }, ref: { type: "string" } },
      },
    },
  ),
  "contracts/approved.yaml": payment("approved", {}, { approval: "required" }),
});
expect(toolc(root, ["generate"]).status).toBe(0);
const { tools } = await import(join(root, "generated/index.ts"));

async function setUp(executors = {}) {
  const bank = { status: 200, requests: [] };
  const server = createServer(async (request, response) => {
    bank.requests.push({
      url: request.url,
      key: request.headers["idempotency-key"],
      body: await text(request),
    });
    response.writeHead(bank.status, { "content-type": "application/json" }).end(bank.requests.at(-1).body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const errors = [];
  const gateway = createGateway({
    tools,
    executors,
    authorize: () => "allow",
    ledger: memoryLedger(),
    onError: (error) => errors.push(error.message),
    env: { TOOLC_BANK_URL: `http://127.0.0.1:${server.address().port}` },
  });
  onTestFinished(async () => {
    await gateway.close();
    server.close().closeAllConnections();
  });
  const as = (id, more) =>
    gateway.task({ conversation: "c", id: "t", principal: PRINCIPAL, context: { account: { id } }, ...more });
  return { bank, gateway, errors, as, paths: () => bank.requests.map(({ url }) => url) };
}

describe("a field that comes from the context", () => {
  test("is sent to the backend, and the model can neither see nor set it", async () => {
    const { as, bank } = await setUp();
    expect(JSON.stringify((await as("A", { provider: "openai" })).request)).not.toContain("account");
    expect(brief(await send(await as("A"), "pay", { ref: "r", account: "B" }))).toBe(
      "rejected INVALID_ARGUMENTS",
    );
    expect(brief(await send(await as("A"), "pay", { ref: "r" }))).toBe("succeeded");
    expect(bank.requests).toMatchObject([{ url: "/accounts/A/payments", body: '{"ref":"r"}' }]);
  });

  test.each(["pay", "keyed"])("is part of the action of %s", async (tool) => {
    const { as, bank, paths } = await setUp();
    const states = [];
    for (const account of ["A", "A", "B", "B"])
      states.push(brief(await send(await as(account), tool, { ref: "r" })));
    expect(states).toEqual(["succeeded", "succeeded replayed", "succeeded", "succeeded replayed"]);
    expect(paths()).toEqual(["/accounts/A/payments", "/accounts/B/payments"]);
    expect(bank.requests[0].key).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-8[\da-f]{3}-[\da-f]{12}$/);
    expect(bank.requests[0].key).not.toBe(bank.requests[1].key);
  });

  test.each([undefined, null, "", {}, Number.NaN])("stops the call if its value is %j", async (id) => {
    const { as, errors, paths } = await setUp();
    expect(brief(await send(await as(id), "pay", { ref: "r" }))).toBe("rejected CHECK_FAILED");
    expect(errors).toEqual([expect.stringContaining("context.account.id")]);
    expect(paths()).toEqual([]);
  });

  test("is covered by an approval", async () => {
    const { as, gateway, paths } = await setUp();
    for (const [id, account, expected] of [
      ["one", "B", "rejected APPROVAL_EXPIRED"],
      ["two", "A", "succeeded"],
    ]) {
      const { approval } = await send(await as("A"), "approved", { ref: id }, id);
      await gateway.approve(approval.id, { by: "kim" });
      expect(brief(await send(await as(account), "approved", { ref: id }, id))).toBe(expected);
    }
    expect(paths()).toEqual(["/accounts/A/payments"]);
  });

  test("keeps an unknown write from being resent to another account", async () => {
    const { as, bank, paths } = await setUp();
    bank.status = 502;
    await send(await as("A"), "resent", { ref: "r" }, "first");
    bank.status = 200;
    expect(brief(await send(await as("B"), "resent", { ref: "r" }, "first"))).toBe(
      "outcome_unknown OUTCOME_UNKNOWN",
    );
    expect(brief(await send(await as("A"), "resent", { ref: "r" }, "first"))).toBe("succeeded");
    expect(paths()).toEqual(["/accounts/A/payments", "/accounts/A/payments"]);
  });

  test("keeps `reconcile` from looking in another account", async () => {
    const asked = [];
    const reconcile = (_, ctx) => {
      asked.push(ctx.context.account.id);
      return { state: "outcome_unknown" };
    };
    const { as, bank } = await setUp({ pay: { reconcile } });
    bank.status = 502;
    for (const account of ["A", "B", "A"]) await send(await as(account), "pay", { ref: "r" });
    expect(asked).toEqual(["A"]);
  });

  test("comes with the key that `reconcile` is given", async () => {
    const keys = [];
    const reconcile = (_, ctx) => {
      keys.push(ctx.idempotencyKey);
      return { state: "outcome_unknown" };
    };
    const { as, bank } = await setUp({ pay: { reconcile } });
    bank.status = 502;
    for (const _ of [1, 2]) await send(await as("A"), "pay", { ref: "r" });
    expect(keys).toEqual([bank.requests[0].key]);
  });

  test("cannot be added or taken away unnoticed", () => {
    const released = tempProject({
      "toolc.yaml": { backends: { bank: { url: "http://127.0.0.1:1" } } },
      "contracts/pay.yaml": payment("pay"),
    });
    const edited = tempProject({
      "toolc.yaml": { backends: { bank: { url: "http://127.0.0.1:1" } } },
      "contracts/pay.yaml": payment("pay", {}, { backend: { name: "bank", request: "POST /payments" } }),
    });
    const codes = (root, against) =>
      JSON.parse(toolc(root, ["breaking", "--against", against, "--format", "json"]).stdout)
        .map(({ code }) => code)
        .sort();
    // The request changes both ways. One way, the context's field and the idempotency key are lost too.
    expect(codes(edited, released)).toEqual(["action-key-changed", ...Array(3).fill("safety-weakened")]);
    expect(codes(released, edited)).toEqual(["action-key-changed", "safety-weakened"]);
  });
});

test("a sensitive argument that a backend quotes in its refusal is taken out", async () => {
  const { as, bank } = await setUp();
  bank.status = 422;
  const { result } = await send(await as("A"), "secret", { card: "4111111111111111", ref: "order-7" });
  expect(JSON.parse(result).error.details).toBe('HTTP 422: {"card":"[redacted]","ref":"order-7"}');
});
