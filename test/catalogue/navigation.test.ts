import { lint } from "toolc";
import { describe, expect, test } from "vitest";
import { repository } from "../support/project.js";
import { largeProject } from "./large-project.js";
import {
  catalogueOf,
  describeInChromium,
  focused,
  overflow,
  PATIENT,
  projectOf,
  SCREENS,
  tabTo,
  textOf,
} from "./support.js";

const example = await catalogueOf(repository);
const untidy = projectOf({ ...largeProject(10), "toolc.yaml": { lint: { preset: "strict" } } });
const linted = await catalogueOf(untidy);

const fragmentOf = (page) => new URL(page.url()).hash.slice(1);
const placeOf = (page) => new URLSearchParams(fragmentOf(page)).get("at");
const topOf = async (page, id) => Math.round((await page.locator(`#${id}`).boundingBox()).y);

describeInChromium("moving about the catalogue", (open) => {
  describe.each(SCREENS)("on %s", (_, screen) => {
    test("a rule that is chosen by keyboard shows its findings, which lead to their tools", async () => {
      const page = await open(linted, "view=overview&q=nothing", screen);
      await tabTo(page, ".codes a");
      const code = await focused(page);
      await page.keyboard.press("Enter");
      const found = (await lint({ root: untidy })).diagnostics.filter((one) => one.code === code);
      const rows = await page.locator("main .rows li").allInnerTexts();
      expect(rows).toEqual(found.map(({ message }) => expect.stringContaining(message.replaceAll("`", ""))));
      expect([await focused(page), await overflow(page)]).toEqual([code, 0]);
      await tabTo(page, "main .rows a");
      await page.keyboard.press("Enter");
      expect([await focused(page), await textOf(page, "#findings")]).toEqual([
        "Findings",
        expect.stringContaining(code),
      ]);
      await page.goBack();
      expect(await textOf(page, "h1")).toBe(code);
    });

    test("the label above a provider's entry names that provider, however far the page is scrolled", async () => {
      const page = await open(example, "tool=refund_payment&provider=anthropic", screen);
      const labels = await page.evaluate(() => {
        const seen = new Set();
        for (let y = 0; y < document.documentElement.scrollHeight; y += 20) {
          scrollTo(0, y);
          const entry = document.querySelector(".entry").getBoundingClientRect();
          const label = document.querySelector(".sent figcaption").getBoundingClientRect();
          if (entry.top > innerHeight || entry.bottom < 150) continue;
          seen.add(document.elementFromPoint(label.x + 20, label.y + label.height / 2).textContent);
        }
        return [...seen];
      });
      expect(labels).toEqual(["The entry for anthropic"]);
    });

    test("the address follows scrolling, and opens at the same section", async () => {
      const page = await open(example, "tool=refund_payment", screen);
      await page.evaluate(() => {
        document.getElementById("output").scrollIntoView();
        scrollBy(0, 50);
      });
      await expect.poll(() => placeOf(page), PATIENT).toBe("output");
      const top = await topOf(page, "output");
      expect(await topOf(await open(example, fragmentOf(page), screen), "output")).toBeCloseTo(top + 50, -1);
      await page.reload();
      await expect.poll(() => topOf(page, "output"), PATIENT).toBe(top);
      await page.evaluate(() => scrollTo(0, 0));
      await expect.poll(() => fragmentOf(page), PATIENT).toBe("tool=refund_payment");
    });

    test("each section that is chosen stays in the address, and Back returns to the one before", async () => {
      const page = await open(example, "tool=refund_payment", screen);
      await page.clock.install();
      for (const at of ["errors", "model", "versions", "findings"]) {
        await page.locator(`[data-at=${at}]`).evaluate((link) => link.click());
        await page.clock.runFor(1000);
        await page.evaluate(() => dispatchEvent(new Event("scroll")));
        await page.clock.runFor(1000);
        expect(placeOf(page)).toBe(at);
      }
      await page.goBack();
      expect([placeOf(page), await focused(page)]).toEqual(["versions", "Versions"]);
    });

    test("picking a provider keeps the section", async () => {
      const page = await open(example, "tool=refund_payment&at=model", screen);
      await tabTo(page, "#provider-anthropic");
      await page.keyboard.press("Enter");
      expect(fragmentOf(page)).toBe("tool=refund_payment&at=model&provider=anthropic");
    });
  });
});
