import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, projectWith, provide } from "../eval/support.js";
import { catalogueOf, describeInChromium, overflow, SCREENS, textOf } from "./support.js";

const CASES = [
  { ask: "Where is ord_1?", expect: "get_order" },
  { ask: "Call off ord_1.", expect: "cancel" },
  { ask: "Stop ord_2.", expect: "cancel" },
  { ask: "Thanks.", expect: "none" },
];

/** A catalogue with the report of a model that always reads the order. */
async function reportedCatalogue(model = "m") {
  const root = projectWith(CASES);
  const { run } = await provide([call("get_order", { order_id: "ord_1" })]);
  const { report } = await run(root, { model });
  writeFileSync(join(root, "report.json"), JSON.stringify(report));
  return catalogueOf(root, { eval: "report.json", against: root });
}

test("a file that is no report is refused, with the remedy", async () => {
  const root = projectWith(CASES, { "report.json": '{ "cases": 3 }' });
  await expect(catalogueOf(root, { eval: "report.json" })).rejects.toThrow(/not a report.*--format json/s);
});

describeInChromium("the view of an eval", (open) => {
  test("has the rates, the matrix, and pairs that lead to their tools", async () => {
    const page = await open(await reportedCatalogue(), "view=eval");
    expect(await textOf(page, "#rates tbody tr:first-child")).toBe("Passed 1 of 4 25.0% (4.6% to 69.9%)");
    const rows = await page
      .locator("#matrix tr")
      .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
    expect(rows).toEqual([
      ["", "cancel", "get_order", "none"],
      ["cancel", "", "2", ""],
      ["get_order", "", "1", ""],
      ["none", "", "1", ""],
    ]);
    expect(await textOf(page, "#confusions tbody")).toBe("cancel get_order 2 none get_order 1");
    await page.locator("#confusions a").first().click();
    await expect.poll(() => textOf(page, "main h1")).toContain("cancel");
  });

  test.for(SCREENS)("fits %s, and shows a model's name as text", async ([, screen]) => {
    const model = `<img src=x>${"long".repeat(20)}`;
    const page = await open(await reportedCatalogue(model), "view=eval", screen);
    expect(await textOf(page, "main h1")).toBe(`Eval of ${model}`);
    expect(await overflow(page)).toBe(0);
  });
});
