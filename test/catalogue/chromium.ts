import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"];

/** The browser that `TOOLC_CHROMIUM` names, or else one on the PATH. */
export const chromiumPath =
  process.env.TOOLC_CHROMIUM ||
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export const launchChromium = () => chromium.launch({ executablePath: chromiumPath, args: FLAGS });
