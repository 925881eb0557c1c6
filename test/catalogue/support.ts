import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { docs, formatText } from "toolc";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { describeNeeding } from "../support/needs.js";
import { tempDirectory, writeFiles } from "../support/project.js";
import { chromiumPath, launchChromium } from "./chromium.js";

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };
export const SMALL_PHONE = { ...PHONE, viewport: { width: 320, height: 640 } };
export const SCREENS = [
  ["a desktop", DESKTOP],
  ["a phone", PHONE],
  ["a small phone", SMALL_PHONE],
];

export function projectOf(files) {
  const root = tempDirectory();
  writeFiles(root, files);
  return root;
}

/** Writes a project's catalogue outside the project, and answers the file. */
export async function catalogueOf(root, options = {}) {
  const { ok, file, diagnostics } = await docs({ root, out: join(tempDirectory(), "page.html"), ...options });
  if (!ok) throw new Error(formatText(diagnostics));
  return file;
}

export const dataIn = (file) =>
  JSON.parse(
    /<script id="data"[^>]*>(.*)<\/script>/s.exec(readFileSync(file, "utf8").split("\n<script>")[0])[1],
  );

/** `define` gets `open(file, fragment, options)`. A test fails if a page logs, throws or fetches anything. */
export function describeInChromium(name, define) {
  describeNeeding(chromiumPath, "Chromium is not on the PATH or in TOOLC_CHROMIUM", name, () => {
    let browser: Browser;
    const complaints = [];
    beforeAll(async () => {
      browser = await launchChromium();
    });
    afterEach(async () => {
      for (const context of browser.contexts()) await context.close();
      expect(complaints.splice(0)).toEqual([]);
    });
    afterAll(() => browser?.close());
    define(async (file, fragment = "", options = {}) => {
      const url = pathToFileURL(file).href;
      const page = await browser.newPage({ ...DESKTOP, ...options });
      page.on("pageerror", (error) => complaints.push(error.message));
      page.on("console", (message) => complaints.push(message.text()));
      page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));
      await page.goto(fragment ? `${url}#${fragment}` : url);
      return Object.assign(page, { complaints });
    });
  });
}

export const listed = (page) => page.locator("#list a > code").allTextContents();
export const textOf = async (page, selector) =>
  (await page.locator(selector).innerText()).replace(/\s+/g, " ").trim();
export const focused = (page) => page.evaluate(() => document.activeElement.textContent.trim());
export const overflow = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

/** For `expect.poll`, on a busy machine. */
export const PATIENT = { timeout: 20_000 };

/** Presses Tab until the focus is on what `selector` finds. */
export async function tabTo(page, selector) {
  for (let presses = 0; presses < 200; presses++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((selector) => document.activeElement.matches(selector), selector)) return;
  }
  throw new Error(`Tab does not reach ${selector}.`);
}

/** What a reader gets by selecting the chosen provider's entry and copying it. */
export const copiedEntry = async (page) =>
  JSON.parse(
    await page.evaluate(() => {
      getSelection().selectAllChildren(document.querySelector(".entry"));
      return getSelection().toString();
    }),
  );
