import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { handlebars } from "./handlebars-plugin.js";
import { noticesOf } from "./notices-plugin.js";

const NAME = "virtual:catalogue-page";
const PAGE = new URL("../generator/catalogue/page/", import.meta.url);

async function bundleScript() {
  const { Rolldown } = await import("tsdown");
  const { output } = await Rolldown.build({
    input: fileURLToPath(new URL("main.ts", PAGE)),
    platform: "browser",
    plugins: [handlebars],
    checks: { pluginTimings: false },
    write: false,
    output: { format: "iife", minify: true, comments: false },
  });
  const [{ code, moduleIds }] = output;
  // Each page is a copy of these libraries, so it carries their licences.
  const script = `/*\n${noticesOf(moduleIds).join("\n")}*/\n${code}`;
  if (/<\/script|<!--/i.test(script)) throw new Error("The catalogue's script would end its own element.");
  return script;
}

function joinStyles() {
  const folder = new URL("styles/", PAGE);
  const files = readdirSync(folder).sort();
  return files.map((file) => readFileSync(new URL(file, folder), "utf8")).join("\n");
}

/** Gives the compiler the catalogue's script and styles as text, for the build and for the tests. */
export const cataloguePage = {
  name: "catalogue-page",
  resolveId: { filter: { id: new RegExp(`^${NAME}$`) }, handler: () => `\0${NAME}` },
  load: {
    filter: { id: new RegExp(`^\0${NAME}$`) },
    async handler() {
      // A browser hashes an element's text after it has turned CRLF into LF.
      const literal = (text) => JSON.stringify(text.replaceAll("\r\n", "\n"));
      return `export const script = ${literal(await bundleScript())};\nexport const styles = ${literal(joinStyles())};`;
    },
  },
};
