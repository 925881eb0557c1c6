import { join } from "node:path";
import { expect, it } from "vitest";
import { playDemo } from "../../example/demo.js";
import { Shop } from "../../example/shop/shop.js";
import { run } from "../support/command.js";
import { repository, tempDirectory } from "../support/project.js";

it("leaves each of the three refunds paid once, and opens a second ticket only when that is confirmed", async () => {
  const folder = tempDirectory();
  const lines = [];
  await playDemo(folder, (line) => lines.push(line));

  const shop = await Shop.open(join(folder, "shop.db"));
  expect(shop.rows("SELECT payment_id, amount_cents, note FROM refunds")).toEqual([
    { payment_id: "pay_81", amount_cents: 600, note: null },
    { payment_id: "pay_80", amount_cents: 1000, note: null },
    { payment_id: "pay_81", amount_cents: 435, note: null },
  ]);
  expect(shop.rows("SELECT state FROM tickets")).toEqual([{ state: "closed" }, { state: "open" }]);
  shop.close();
  expect(lines.join("").match(/(?<="code":")\w+/g)).toEqual([
    "INVALID_ARGUMENTS",
    "UNKNOWN_REFERENCE",
    "OUTCOME_UNKNOWN",
    "CONFIRM_REPEAT",
  ]);
  expect(lines.join("")).toMatch(/Through reconcile.*"replayed":true/);
  expect(lines.join("")).toMatch(/Version 3 is deployed.*\{"id":"ref_3"\}.*"reason":"damaged"/);
});

it("is what the start script plays", () => {
  const { status, stdout, stderr } = run(repository, process.execPath, ["scripts/start.js"]);
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/Compiled 9 tools.*final state.*1000 cents \(late\) on pay_80/s);
});
