import { join } from "node:path";
import { describe, expect, test } from "vitest";
import "../support/command.js";
import { ADA, docProject, REFUND } from "./doc-project.js";
import { CLIENTS, connect, gist, listen, said } from "./mcp-support.js";

const TSX = new URL("../../node_modules/tsx/dist/loader.mjs", import.meta.url).href;

/** The documented servers, each time in a new project, and so with a new shop. */
const SERVERS = {
  stdio: () => ({ command: process.execPath, args: ["--import", TSX, "stdio.ts"], cwd: docProject() }),
  "HTTP with sessions": () => overHttp("sessions.ts", ({ serve }) => serve),
  HTTP: () => overHttp("http.ts", ({ handler }) => handler.fetch),
};

async function overHttp(file, fetchOf) {
  const root = docProject();
  const { gateway } = await import(join(root, "app.ts"));
  return { ...(await listen(fetchOf(await import(join(root, file))))), gateway };
}

describe.each(CLIENTS)("the client %s", (kind) => {
  test.each(Object.keys(SERVERS))("lists and calls the example's tools over %s", async (way) => {
    const questions = [];
    const onAsk = ({ message }) => ({
      action: questions.push(message) > 1 ? "accept" : "decline",
      content: {},
    });
    const { gateway, ...place } = await SERVERS[way]();
    const { client, tools, call } = await connect(kind, place, { as: "cus_7", onAsk });
    if (kind !== "v1") expect(client.getNegotiatedProtocolVersion()).toMatch(kind.slice(-4));

    expect(tools).toHaveLength(9);
    expect(tools.filter(({ name }) => name.startsWith("refund"))).toMatchObject([
      {
        name: "refund_payment_v3",
        outputSchema: { required: ["refund_id"] },
        annotations: {
          readOnlyHint: false,
          destructiveHint: true,
          idempotentHint: false,
          openWorldHint: true,
        },
      },
    ]);
    const wrong = await call("search_orders", { status: "deliverd" });
    expect([wrong.isError, wrong.structuredContent]).toEqual([true, undefined]);
    expect(said(wrong).error.issues).toMatchObject([{ path: "status", suggestion: "delivered" }]);
    await expect(call("get_ordre")).rejects.toMatchObject({ code: -32602, message: /get_order/ });

    expect(gist(await call("verify_customer", ADA))).toBe("ok");
    expect(gist(await call("refund_payment_v3", REFUND))).toBe("UNKNOWN_REFERENCE");
    const order = await call("get_order", { order_id: "ord_1042" });
    expect(order.structuredContent).toEqual(said(order));

    // Over stdio the caller is asked. Over HTTP the shop's staff decide, and the call is sent again.
    const old = { payment_id: "pay_81", amount: 6, reason: "broken" };
    const refund = async (decision) => {
      const result = await call("refund_payment", old);
      if (!gateway) return result;
      const [{ id, tool, input }] = await gateway.approvals();
      questions.push(`${tool} ${JSON.stringify(input, null, 1)}`);
      await gateway[decision](id, { by: "kim" });
      return call("refund_payment", old);
    };
    expect(gist(await refund("deny"))).toBe("APPROVAL_DENIED");
    const { id } = (await refund("approve")).structuredContent;
    expect(questions[1]).toMatch(/refund_payment.*"damaged".*"amount_cents": 600/s);
    const again = await call("refund_payment_v3", REFUND);
    expect([gist(again), again.structuredContent, questions.length]).toEqual([
      "replayed",
      { refund_id: id },
      2,
    ]);
    const [before, after] = [order, await call("get_order", { order_id: "ord_1042" })].map(
      ({ structuredContent }) => structuredContent.payments[0].refundable_cents,
    );
    expect(before - after).toBe(600);
  });
});
