import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { docs, formatText } from "toolc";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { describeNeeding } from "../support/needs.js";
import { tempDirectory, writeFiles } from "../support/project.js";
import { chromiumPath, launchChromium } from "./chromium.js";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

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
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
      page.on("pageerror", (error) => complaints.push(error.message));
      page.on("console", (message) => complaints.push(message.text()));
      page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));
      await page.goto(`${url}#${fragment}`);
      return Object.assign(page, { complaints });
    });
  });
}

export const listed = (page) => page.locator("#list a > code").allTextContents();
export const textOf = async (page, selector) =>
  (await page.locator(selector).innerText()).replace(/\s+/g, " ");
export const focused = (page) => page.evaluate(() => document.activeElement.textContent.trim());
export const overflow = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

/** What a reader gets by selecting the chosen provider's entry and copying it. */
export const copiedEntry = async (page) =>
  JSON.parse(
    await page.evaluate(() => {
      getSelection().selectAllChildren(document.querySelector(".entry"));
      return getSelection().toString();
    }),
  );
