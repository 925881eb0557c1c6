import { expect, test } from "vitest";
import { contract, repository } from "../support/project.js";
import { largeProject } from "./large-project.js";
import {
  catalogueOf,
  describeInChromium,
  overflow,
  PATIENT,
  PHONE,
  projectOf,
  SCREENS,
  SMALL_PHONE,
  tabTo,
  textOf,
} from "./support.js";

const filesOf = (contracts) =>
  Object.fromEntries(contracts.map((one) => [`contracts/${one.name}.yaml`, one]));
const required = (tool) => ({ tool, required: true });
const long = (index) => `list_${"enterprise_".repeat(5)}${index}`;

const example = await catalogueOf(repository);
const large = await catalogueOf(projectOf(largeProject(200)));
const kinds = await catalogueOf(
  projectOf(
    filesOf([
      ...["a", "b"].map((name) => contract(name)),
      contract("both", { dependsOn: [required("a"), required("b")] }),
      contract("one", { dependsOn: [required(["a", "b"])] }),
      contract("later", { dependsOn: [{ tool: ["a", "b"] }] }),
    ]),
  ),
);
const chain = await catalogueOf(
  projectOf(
    filesOf(
      Array.from({ length: 12 }, (_, index) =>
        contract(long(index), { dependsOn: index ? [long(index - 1)] : [] }),
      ),
    ),
  ),
);

const node = (name) => `#drawing a[aria-label^="${name},"]`;

/** The parts of the drawing that lie outside its frame or their box, or are too small to read. */
const spoilt = (page) =>
  page.evaluate(() => {
    const frame = document.getElementById("drawing").getBoundingClientRect();
    return [...document.querySelectorAll(".canvas :is(rect, tspan, .line)")]
      .filter((part) => {
        const { left, right, height } = part.getBoundingClientRect();
        const isText = part.matches("tspan");
        const room = isText ? part.closest("a").querySelector("rect").getBoundingClientRect() : frame;
        return left < room.left || right > Math.min(room.right, innerWidth) || (isText && height < 11);
      })
      .map((part) => part.outerHTML);
  });

describeInChromium("the catalogue's graph", (open) => {
  test("draws each kind of link with a line and a head of its own, as its legend shows", async () => {
    const page = await open(example, "tool=refund_payment");
    const shapesIn = (selector) =>
      page.locator(selector).evaluateAll((lines) => {
        const shapes = lines.map((line) => {
          const { strokeWidth, strokeDasharray, markerEnd } = getComputedStyle(line);
          const head = document.querySelector(`${/#[\w-]+/.exec(markerEnd)} path`).getAttribute("d");
          return `${strokeWidth} ${strokeDasharray}|${head}`;
        });
        return [...new Set(shapes)].sort().map((shape) => shape.split("|"));
      });
    const shapes = await shapesIn(".arrow .line");
    for (const part of [0, 1]) expect(new Set(shapes.map((shape) => shape[part])).size).toBe(4);
    expect(await shapesIn("#drawing figcaption .line")).toEqual(shapes);
  });

  test.each([
    [
      "both",
      0,
      "both is refused until a has succeeded in the conversation. required both is refused until b",
    ],
    ["one", 1, "one is refused until either a or b has succeeded"],
    ["later", 0, "later runs after b if both are in one turn, and also runs without it."],
  ])("joins the prerequisites of %s in %i junctions", async (name, junctions, words) => {
    const page = await open(kinds, `tool=${name}`);
    expect(await page.locator(".junction").count()).toBe(junctions);
    await page.hover(node(name));
    expect(await textOf(page, "#told")).toContain(words);
  });

  test("tells of an arrow under the pointer, until the pointer leaves", async () => {
    const page = await open(example, "tool=refund_payment&at=links");
    const { x, y } = await page.locator(".arrow.needs .line").evaluate((line) => {
      const { x, y } = line.getPointAtLength(20).matrixTransform(line.getScreenCTM());
      return { x, y };
    });
    await page.mouse.move(x, y);
    expect(await textOf(page, "#told")).toBe(
      "required refund_payment is refused until verify_customer has succeeded in the conversation.",
    );
    await page.hover("#links h2");
    expect(await textOf(page, "#told")).toBe("");
  });

  test.each(SCREENS)(
    "tells of each tool that Tab reaches on %s, in view and beside it",
    async (_, screen) => {
      const page = await open(example, "view=graph", screen);
      for (let tools = 0; tools < 9; tools++) {
        await tabTo(page, "a[data-node]");
        const tool = page.locator("a[data-node]:focus");
        expect(await textOf(page, "#told")).toContain((await tool.getAttribute("aria-label")).split(",")[0]);
        const [words, box] = [
          await page.locator("#told").boundingBox(),
          await tool.locator("rect").boundingBox(),
        ];
        for (const { y, height } of [words, box]) {
          expect(y).toBeGreaterThan(0);
          expect(y + height).toBeLessThanOrEqual(screen.viewport.height + 1);
        }
        expect(words.y >= box.y + box.height || words.y + words.height <= box.y).toBe(true);
      }
      await page.keyboard.press("Escape");
      expect(await textOf(page, "#told")).toBe("");
      await page.keyboard.press("Enter");
      expect(page.url()).toMatch(/#tool=\w+&at=links$/);
    },
  );

  test("tells of a tool at the first tap, and opens it at the second", async () => {
    const page = await open(example, "tool=refund_payment&at=links", PHONE);
    await page.tap(node("cancel_order"));
    expect(await textOf(page, "#told")).toContain("order only refund_payment runs after cancel_order");
    expect(await textOf(page, "h1")).toBe("refund_payment");
    await page.tap(node("cancel_order"));
    expect(await textOf(page, "h1")).toBe("cancel_order");
    await page.tap(node("verify_customer"));
    await page.getByRole("link", { name: "Open verify_customer" }).tap();
    expect(await textOf(page, "h1")).toBe("verify_customer");
  });

  test.each(SCREENS)("is whole and legible on %s", async (_, screen) => {
    const views = [
      [example, "view=graph"],
      [example, "tool=refund_payment"],
      [example, "tool=change_shipping_address"],
      [large, "view=graph"],
      [chain, "view=graph"],
    ];
    for (const [file, fragment] of views) {
      const page = await open(file, fragment, screen);
      expect([await spoilt(page), await overflow(page)], fragment).toEqual([[], 0]);
    }
  });

  test("is drawn again when the window narrows", async () => {
    const page = await open(example, "view=graph");
    await page.setViewportSize(SMALL_PHONE.viewport);
    await expect.poll(() => spoilt(page), PATIENT).toEqual([]);
  });
});
