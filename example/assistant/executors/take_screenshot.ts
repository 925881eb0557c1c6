import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type { TakeScreenshotContext, TakeScreenshotExecutor } from "../generated/index.js";
import { locate } from "./_shared.js";
import type { Context } from "./context.js";

export const takeScreenshot: TakeScreenshotExecutor<Context> = {
  async run({ path }, ctx: TakeScreenshotContext<Context>) {
    const page = (await locate(ctx.context, path)) ?? ctx.fail("NO_SUCH_FILE");
    const [browser, ...flags] = ctx.context.browser ?? ctx.fail("NO_BROWSER");
    const folder = await mkdtemp(join(tmpdir(), "screenshot-"));
    const image = join(folder, "page.png");
    const options = [
      "--headless",
      "--window-size=800,600",
      `--user-data-dir=${folder}`,
      `--screenshot=${image}`,
    ];
    try {
      await promisify(execFile)(browser, [...flags, ...options, pathToFileURL(page).href], {
        signal: ctx.signal,
      });
      ctx.attach({ mediaType: "image/png", data: await readFile(image) });
      return `${path} in a window of 800 by 600.`;
    } finally {
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  },
};
