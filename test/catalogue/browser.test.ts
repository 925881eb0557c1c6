import { importTools, providerTools } from "toolc";
import { beforeAll, expect, test } from "vitest";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { corpus, corpusPath } from "../support/corpus.js";
import { contract, repository, tempDirectory } from "../support/project.js";
import { largeName, largeProject } from "./large-project.js";
import {
  catalogueOf,
  copiedEntry,
  describeInChromium,
  focused,
  listed,
  overflow,
  PHONE,
  projectOf,
  textOf,
} from "./support.js";

describeInChromium("the catalogue in a browser", (open) => {
  let example = "";
  beforeAll(async () => {
    example = await catalogueOf(repository);
  });

  test("shows a tool's contract and its history", async () => {
    const page = await open(example, "tool=refund_payment");
    expect(await page.title()).toBe("refund_payment · Tool catalogue");
    const sections = {
      use: "An order that has not been paid yet. Use cancel_order",
      policy: "A call with the same payment_id, within a conversation",
      input: "note a string, at most 500 characters sensitive",
      output: "refund_id a string required",
      errors: "FRAUD_REVIEW CONFLICT stops the task",
      examples: '"amount_cents": 500',
      links: "x-from refund_payment takes payment_id from a result of get_order (at payments[].id).",
      versions: "broken is now damaged",
      findings: "Lint found nothing.",
    };
    for (const [id, text] of Object.entries(sections)) expect(await textOf(page, `#${id}`)).toContain(text);
    await page.getByText("Purpose and fields of version 1").click();
    expect(await textOf(page, "details[open]")).toContain("send_receipt");
  });

  test("shows each provider's entry exactly as it is sent", async () => {
    const page = await open(example, "tool=refund_payment");
    for (const provider of PROVIDERS) {
      await page.getByRole("link", { name: provider, exact: true }).click();
      const { tools } = await providerTools({ root: repository, provider, tools: ["refund_payment"] });
      expect(await copiedEntry(page)).toEqual(tools[0]);
      expect(await focused(page)).toBe(provider);
    }
  });

  test("searches names, purposes and fields, and filters", async () => {
    const page = await open(example);
    const find = async (words) => {
      await page.getByRole("searchbox").fill(words);
      return listed(page);
    };
    expect((await find("ticket")).slice(0, 2)).toEqual(["create_ticket", "get_ticket"]);
    expect(await find("PaymentId")).toEqual(["refund_payment"]);
    expect(await find("captured part")).toContain("refund_payment");
    expect(await find(".*[")).toEqual([]);
    await find("");
    await page.getByRole("button", { name: "Reads" }).click();
    expect(await listed(page)).toEqual(["get_order", "get_ticket", "search_orders"]);
    await page.getByRole("button", { name: "Writes" }).click();
    await page.getByRole("button", { name: "Approval" }).click();
    await page.reload();
    expect(await listed(page)).toEqual(["refund_payment"]);
    expect(await page.getByRole("status").textContent()).toBe("1 of 9 tools");
  });

  test("follows deep links, and goes back to where the reader was", async () => {
    const page = await open(example, "tool=refund_payment&provider=anthropic&at=links&q=order");
    const place = await page.evaluate(() => scrollY);
    expect(place).toBeGreaterThan(500);
    await page.locator("#drawing .canvas").getByRole("link", { name: "verify_customer" }).click();
    expect(await textOf(page, "h1")).toBe("verify_customer");
    expect(await copiedEntry(page)).toHaveProperty("input_schema");
    expect(await page.getByRole("searchbox").inputValue()).toBe("order");
    await page.goBack();
    expect(await textOf(page, "h1")).toBe("refund_payment");
    await expect.poll(() => page.evaluate(() => scrollY), { timeout: 20_000 }).toBe(place);
    await page.goto(page.url().replace(/#.*/, "#tool=<b>gone&provider=constructor&at=%"));
    expect(await textOf(page, "main")).toContain("This catalogue has no <b>gone.");
  });

  test("works from the keyboard alone", async () => {
    const page = await open(example);
    for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
    expect(await page.evaluate(() => document.activeElement.tagName)).toBe("H1");
    await page.keyboard.type("/ticket");
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    expect(await focused(page)).toBe("get_ticket");
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    expect(await focused(page)).toBe("Output");
    expect(await page.locator("body").ariaSnapshot()).not.toMatch(/- (link|button|searchbox|img)(:|$)/m);
  });

  test("draws the example whole, and one kind of link at a time", async () => {
    const page = await open(example, "view=graph");
    expect(await page.locator("a[data-node]").count()).toBe(9);
    await page.locator("svg").getByRole("link", { name: "get_ticket" }).hover();
    expect((await page.locator("a.lit text").allTextContents()).sort()).toEqual([
      "create_ticket",
      "get_ticket",
    ]);
    for (const name of ["notFor", "dependsOn"]) await page.getByRole("button", { name }).click();
    expect(await page.locator(".arrow:not(.x-from)").count()).toBe(0);
    expect(await page.locator(".arrow").count()).toBeGreaterThan(0);
  });

  test("follows the system's colours, and switches", async () => {
    const paper = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const [light, dark] = [await open(example), await open(example, "", { colorScheme: "dark" })];
    expect(await paper(dark)).not.toBe(await paper(light));
    await dark.getByRole("button", { name: "light and dark" }).click();
    expect(await paper(dark)).toBe(await paper(light));
  });

  test("fits a phone, where the list and a tool take turns", async () => {
    const page = await open(example, "", PHONE);
    expect(await page.locator("main").isVisible()).toBe(false);
    await page.getByRole("link", { name: "refund_payment" }).tap();
    expect([await page.locator("#list").isVisible(), await overflow(page)]).toEqual([false, 0]);
    for (const name of ["Overview", "Graph", "Tools"]) {
      await page.getByRole("link", { name, exact: true }).tap();
      expect(await overflow(page), name).toBe(0);
    }
    expect(await page.locator("#list").isVisible()).toBe(true);
  });

  test("keeps a contract's text as text, and its policy refuses any other script", async () => {
    const text = `</script><!-- <b id="made">"it's" &amp; {{x}} \`$&\` שלום \u202eabc\u200b\u{e0041} ${"w".repeat(400)}`;
    const field = { type: "string", description: text, enum: [text], default: text };
    const input = { type: "object", properties: { [text]: field, valueOf: field } };
    const root = projectOf({
      "contracts/a.yaml": contract("constructor", {
        purpose: text,
        useWhen: [text],
        notFor: [{ case: text, use: "toString" }],
        errors: { ODD: { kind: "CONFLICT", message: text, repair: text } },
        input,
        examples: [{ input: { [text]: text }, output: text }],
      }),
      "contracts/b.yaml": contract("toString"),
    });
    const file = await catalogueOf(root, { title: `</title>${text}` });
    for (const fragment of ["view=overview", "view=graph", ""]) {
      const page = await open(file, fragment, PHONE);
      expect([await page.locator("#made").count(), await overflow(page)], fragment).toEqual([0, 0]);
    }
    const page = await open(file, "tool=constructor&provider=mcp", PHONE);
    expect([await page.locator("#made").count(), await overflow(page)]).toEqual([0, 0]);
    expect(await page.locator(".lead").textContent()).toBe(text);
    expect(await copiedEntry(page)).toEqual((await providerTools({ root, provider: "mcp" })).tools[0]);
    expect(await page.locator(".entry").textContent()).toContain("\\u202eabc\\u200b\\udb40\\udc41");

    await page.evaluate(() => {
      document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
    });
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    expect(page.complaints.splice(0)).toEqual([expect.stringContaining("Content Security Policy")]);
  });

  test("draws only what is asked for of 1,000 tools", async () => {
    const page = await open(await catalogueOf(projectOf(largeProject(1000))), "view=graph");
    expect(await page.locator("*").count()).toBeLessThan(2500);
    expect(await textOf(page, "main")).toContain("12 of its 193 neighbours are drawn");
    await page.getByRole("link", { name: `${largeName(95)} 5 tools` }).click();
    expect(await page.locator("[data-node]").count()).toBe(5);
    await page.getByRole("button", { name: "Show 100 more" }).click();
    expect(await listed(page)).toHaveLength(200);
    await page.getByRole("searchbox").fill("note_998");
    await page.keyboard.press("Enter");
    expect(await textOf(page, "h1")).toBe(largeName(998));
  });

  test.runIf(corpus)("opens every tool of a real server, and lists the tools with one finding", async () => {
    const root = tempDirectory();
    await importTools({ root, file: corpusPath("toolsets", "github--github-mcp-server.json") });
    const page = await open(await catalogueOf(root), "view=overview", PHONE);
    const [code, , tools] = await page.locator(".codes tbody tr").last().locator("> *").allInnerTexts();
    await page.locator(".codes a").last().tap();
    expect(await textOf(page, "main h2")).toMatch(new RegExp(` in ${tools} tools?$`));
    await page.getByRole("link", { name: "Tools", exact: true }).tap();
    expect(await listed(page)).toHaveLength(Number(tools));
    await page.locator("#list a").first().tap();
    expect(await textOf(page, "#findings")).toContain(code);

    const widths = await page.evaluate(async () => {
      const found = new Map();
      for (const { name } of JSON.parse(document.getElementById("data").textContent).tools) {
        const shown = new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
        location.hash = `tool=${name}`;
        await shown;
        found.set(document.querySelector("h1").textContent, document.documentElement.scrollWidth);
      }
      return [...found.values()];
    });
    expect(widths).toEqual(Array(117).fill(PHONE.viewport.width));
  });
});
