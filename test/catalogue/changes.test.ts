import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { breaking, docs, UsageError } from "toolc";
import { expect, test } from "vitest";
import { toolc } from "../support/command.js";
import { contract, writeFiles } from "../support/project.js";
import {
  catalogueOf,
  dataIn,
  describeInChromium,
  focused,
  listed,
  overflow,
  projectOf,
  SCREENS,
  tabTo,
  textOf,
} from "./support.js";

const MARKUP = '<img src=x onerror="alert(1)">';
const inputOf = (properties, required = []) => ({ type: "object", required, properties });
const errorsOf = (code) => ({ [code]: { kind: "CONFLICT", message: "It cannot be done." } });
const pay = { idempotency: "non_idempotent_write", purpose: "Pay a supplier." };

const RELEASED = {
  "contracts/ask.yaml": contract("ask"),
  "contracts/find.yaml": contract("find"),
  "contracts/gone.yaml": contract("gone", {
    purpose: "Count the stock.",
    input: inputOf({ shelf: { type: "integer" } }),
  }),
  "contracts/name.yaml": contract("old_name"),
  "contracts/pay.yaml": contract("pay", { ...pay, approval: "required" }),
  "contracts/same.yaml": contract("same"),
};
const { "contracts/gone.yaml": _, ...KEPT } = RELEASED;
const BRANCH = {
  ...KEPT,
  "contracts/ask.yaml": contract("ask", { purpose: `${MARKUP}\u200b` }),
  "contracts/find2.yaml": contract("find", {
    version: 2,
    input: inputOf({ id: { type: "string" } }, ["id"]),
  }),
  "contracts/fresh.yaml": contract("fresh", { purpose: "Tell the time." }),
  "contracts/name.yaml": contract("new_name", { formerly: ["old_name"] }),
  "contracts/pay.yaml": contract("pay", pay),
};

const [branch, against] = [projectOf(BRANCH), projectOf(RELEASED)];
const file = await catalogueOf(branch, { against });

test("holds the changes that `toolc breaking` finds, although they break", async () => {
  const { ok, changes } = await breaking({ root: branch, against });
  expect([ok, changes.length]).toEqual([false, 6]);
  expect(dataIn(file).comparison.changes).toEqual(changes);
  expect(readFileSync(file, "utf8")).not.toContain(against);
});

test("gives the same bytes against a revision, in another folder and with a cache", () => {
  const [first, second] = [false, true].map((isCached) => {
    const sent = contract("sent", { backend: { name: "api", request: "GET /sent?v=1" } });
    const root = projectOf({
      ...RELEASED,
      "contracts/sent.yaml": sent,
      "toolc.yaml": { backends: { api: { url: "https://api.test" } } },
    });
    const git = (...words) =>
      execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...words], { cwd: root });
    git("init", "-q");
    git("add", ".");
    git("commit", "-qm", "Release");
    if (isCached) {
      mkdirSync(join(root, "node_modules"));
      expect(toolc(root, ["generate"]).status).toBe(0);
    }
    rmSync(join(root, "contracts/gone.yaml"));
    writeFiles(root, BRANCH);
    const { status, stdout } = toolc(root, ["docs", "--against", "HEAD"]);
    expect([status, stdout]).toEqual([0, expect.stringContaining("and 6 changed tools, is in")]);
    return readFileSync(join(root, "catalogue.html"), "utf8");
  });
  expect(first === second).toBe(true);
});

test("refuses a baseline that is not there", async () => {
  await expect(docs({ root: branch, against: "nowhere" })).rejects.toThrow(UsageError);
});

describeInChromium("changes in the catalogue", (open) => {
  test("a version without steps tells what it changes", async () => {
    const versionOf = (version, card, maximum, code) =>
      contract("pay", {
        ...pay,
        version,
        input: inputOf({ card, cents: { type: "integer", maximum } }),
        errors: errorsOf(code),
      });
    const root = projectOf({
      "contracts/v1.yaml": versionOf(1, { type: "string", "x-sensitive": true }, 100, "FROZEN"),
      "contracts/v2.yaml": versionOf(2, { type: "string" }, 900, "CLOSED"),
    });
    const page = await open(await catalogueOf(root), "tool=pay");
    const told = await textOf(page, "#versions .differences");
    expect(told).toMatch(/^weakened /);
    for (const words of [/card.*sensitive/, /cents.*900/, /FROZEN has been removed/, /CLOSED is new/])
      expect(told).toMatch(words);
  });

  test.each(SCREENS)(
    "open on %s with weakened safeguards first, and lead to each tool by keyboard",
    async (_, screen) => {
      const page = await open(file, "", screen);
      expect(await page.locator("main :is(h2, h3)").allInnerTexts()).toEqual(
        [
          ["Weakened safeguards", "pay"],
          ["Removed", "gone"],
          ["Breaking changes", "find"],
          ["Renamed", "new_name"],
          ["Added", "fresh"],
          ["Wording only", "ask"],
        ].flat(),
      );
      expect(await textOf(page, "#reworded")).toMatch(/<img src=x.*\\u200b/);
      expect([await page.locator("img").count(), await overflow(page)]).toEqual([0, 0]);
      await tabTo(page, "#weakened a");
      await page.keyboard.press("Enter");
      expect([await focused(page), await textOf(page, "#changes")]).toEqual([
        "pay",
        expect.stringMatching(/weakened .*approval/i),
      ]);
      await page.goBack();
      await tabTo(page, "#removed a");
      await page.keyboard.press("Enter");
      expect(await textOf(page, "main")).toMatch(/^gone This tool is in .*, and has been removed/);
    },
  );

  test("mark the list, and filter it", async () => {
    const page = await open(file, "only=changed");
    expect(await listed(page)).toEqual(["ask", "find", "fresh", "new_name", "pay"]);
    expect(await page.locator("#list .gist .tag").allTextContents()).toEqual([
      "reworded",
      "breaking",
      "added",
      "renamed",
      "weakened",
    ]);
    await page.getByRole("button", { name: "Weakened" }).click();
    expect(await listed(page)).toEqual(["pay"]);
  });

  test("say what could not be compared", async () => {
    const broken = projectOf({ ...RELEASED, "contracts/pay.yaml": contract("pay", { purpos: "x" }) });
    const page = await open(await catalogueOf(against, { against: broken }));
    expect(await textOf(page, "main")).toContain(
      "contracts/pay.yaml does not compile, so what it holds was not compared",
    );
  });
});
