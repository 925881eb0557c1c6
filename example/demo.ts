import { join } from "node:path";
import { createGateway, type Gateway, sqliteLedger } from "toolc/runtime";
import type { Context } from "../executors/context.js";
import type { Tools } from "../generated/index.js";
import { Desk, type Scene } from "./desk.js";
import type { Release } from "./releases.js";
import { approval } from "./scenes/approval.js";
import { deploy } from "./scenes/deploy.js";
import { doubt } from "./scenes/doubt.js";
import { inventedId } from "./scenes/invented-id.js";
import { lostResponse } from "./scenes/lost-response.js";
import { repair } from "./scenes/repair.js";
import { Shop } from "./shop/shop.js";
import { Transcript } from "./transcript.js";

/** Each scene goes on from the one before. */
const SCENES: Scene[] = [repair, inventedId, approval, lostResponse, doubt, deploy];

/** Plays the scenes, leaving `shop.db` and `ledger.db` in an empty folder. */
export async function playDemo(folder: string, print: (line: string) => void): Promise<void> {
  const shop = await Shop.open(join(folder, "shop.db"));
  const transcript = new Transcript(print);
  const start = (release: Release): Gateway<Tools, Context> =>
    createGateway({
      ...release,
      // Only customers use this desk, and each executor keeps to the principal's own rows.
      authorize: ({ principal }) =>
        shop.row("SELECT 1 FROM customers WHERE id = ?", principal.id) ? "allow" : "deny",
      ledger: sqliteLedger(join(folder, "ledger.db")),
      onError: (error, { tool, stage }) => transcript.line("server logs", `${tool}, in ${stage}: ${error}`),
      onEvent(event) {
        if (event.type !== "settled") return;
        transcript.line(
          "gateway",
          `Through ${event.through}, it learns that the earlier ${event.tool} ${event.state}.`,
        );
      },
    });
  const desk = new Desk(start, shop, transcript);
  try {
    for (const [index, scene] of SCENES.entries()) {
      transcript.heading(`${index + 1}. ${scene.title}`);
      await scene.play(desk);
    }
    showShop(shop, transcript);
  } finally {
    await desk.close();
    shop.close();
  }
}

function showShop(shop: Shop, transcript: Transcript): void {
  transcript.heading("The shop's final state");
  const refunds = shop.rows<Record<string, string | number>>(
    `SELECT refunds.*, order_id, balances.amount_cents AS paid_cents, refundable_cents
     FROM refunds JOIN balances ON balances.id = payment_id ORDER BY number`,
  );
  for (const { id, amount_cents, reason, payment_id, order_id, paid_cents, refundable_cents } of refunds) {
    transcript.line(
      `refund ${id}`,
      `${amount_cents} cents (${reason}) on ${payment_id} of ${order_id}; ${refundable_cents} of ${paid_cents} are left`,
    );
  }
  for (const { id, subject, state } of shop.rows<Record<string, string>>(
    "SELECT * FROM tickets ORDER BY number",
  ))
    transcript.line(`ticket ${id}`, `${subject} (${state})`);
}
