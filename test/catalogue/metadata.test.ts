import { expect, test } from "vitest";
import { contract } from "../support/project.js";
import { catalogueOf, describeInChromium, listed, overflow, PHONE, projectOf, textOf } from "./support.js";

const MARKUP = '<img src=x onerror="alert(1)">';
const file = await catalogueOf(
  projectOf({
    "contracts/a.yaml": contract("a", {
      title: "Capture the screen",
      tags: ["browser", "a,b & c"],
      owner: "Platform",
      deprecated: "Use snapshot.",
      annotations: { openWorldHint: false },
      "x-runbook": { page: "RB-17" },
      attachments: ["image/*"],
      result: { maxBytes: 4096 },
      defer: true,
      input: { type: "object", properties: { tab: { type: "string", "x-choices": true } } },
    }),
    "contracts/b.yaml": contract("b", { tags: ["browser"], purpose: "See a,b & c." }),
    "contracts/c.yaml": contract("c", {
      title: MARKUP,
      tags: [MARKUP],
      owner: MARKUP,
      deprecated: MARKUP,
      annotations: { [MARKUP]: MARKUP },
      [`x-${MARKUP}${"long".repeat(30)}`]: MARKUP,
    }),
  }),
);

describeInChromium("metadata in the catalogue", (open) => {
  test("is shown, with the keys for results and requests", async () => {
    const page = await open(file, "tool=a");
    expect(await textOf(page, "main > header")).toMatch(/Capture the screen.*deprecated/);
    expect(await textOf(page, "#about dl")).toBe(
      'Deprecated Use snapshot. Owner Platform Tags browser, a,b & c openWorldHint false x-runbook {"page": "RB-17"}',
    );
    expect(await textOf(page, "#policy")).toMatch(
      /Cut above 4,096 bytes Attachments image\/\* Loading .*tool search/,
    );
    expect(await textOf(page, "#input")).toContain("allowed values for each task");
  });

  test.each([
    ["q=capture+screen", ["a"]],
    ["q=browser", ["a", "b"]],
    ["q=platform", ["a"]],
    ["q=snapshot", ["a"]],
    ["q=rb17", ["a"]],
    ["only=deprecated", ["a", "c"]],
  ])("is found by %s", async (fragment, tools) => {
    expect(await listed(await open(file, fragment))).toEqual(tools);
  });

  test("a tag lists the tools that have it, until it is cleared", async () => {
    const page = await open(file, "tool=a");
    await page.locator("#about a", { hasText: "a,b & c" }).click();
    expect(await listed(page)).toEqual(["a"]);
    await page.getByRole("combobox", { name: "Tag" }).selectOption("");
    expect(await listed(page)).toEqual(["a", "b", "c"]);
  });

  test("stays text, and fits a phone", async () => {
    const page = await open(file, `tool=c&tag=${encodeURIComponent(MARKUP)}`, PHONE);
    expect(await page.locator("img").count()).toBe(0);
    expect((await textOf(page, "#about")).split("<img src=x")).toHaveLength(8);
    expect(await overflow(page)).toBe(0);
  });
});
