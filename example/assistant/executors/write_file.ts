import { rename, writeFile as write } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { WriteFileContext, WriteFileExecutor } from "../generated/index.js";
import { locate } from "./_shared.js";
import type { Context } from "./context.js";

export const writeFile: WriteFileExecutor<Context> = {
  async run({ path, text }, ctx: WriteFileContext<Context>) {
    const folder = (await locate(ctx.context, dirname(path))) ?? ctx.fail("NO_SUCH_FOLDER");
    // A rename leaves no half-written file, and replaces a link instead of writing through it.
    const draft = join(folder, `.${ctx.idempotencyKey}`);
    await write(draft, text);
    await rename(draft, join(folder, basename(path)));
    return `Wrote ${path}.`;
  },
};
