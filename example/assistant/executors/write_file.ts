import { lstat, writeFile as write } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { WriteFileContext, WriteFileExecutor } from "../generated/index.js";
import { locate } from "./_shared.js";
import type { Context } from "./context.js";

export const writeFile: WriteFileExecutor<Context> = {
  async run({ path, text }, ctx: WriteFileContext<Context>) {
    const folder = await locate(ctx.context, dirname(path));
    if (!folder || !(await lstat(folder)).isDirectory()) ctx.fail("NO_SUCH_FOLDER");
    // Whatever can be foreseen is a declared error: after any other exception, the outcome is unknown.
    const file = join(folder, basename(path));
    // The file system may refuse the name itself, as too long or for a character in it.
    const existing = await lstat(file).catch(({ code }) =>
      code === "ENOENT" ? undefined : ctx.fail("NOT_A_FILE"),
    );
    if (existing && !existing.isFile()) ctx.fail("NOT_A_FILE");
    await write(file, text);
    return `Wrote ${path}.`;
  },
};
