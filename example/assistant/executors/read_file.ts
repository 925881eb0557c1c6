import { readFile as read, stat } from "node:fs/promises";
import type { ReadFileContext, ReadFileExecutor } from "../generated/index.js";
import { locate } from "./_shared.js";
import type { Context } from "./context.js";

export const readFile: ReadFileExecutor<Context> = {
  async run({ path }, ctx: ReadFileContext<Context>) {
    const file = await locate(ctx.context, path);
    if (!file || !(await stat(file)).isFile()) ctx.fail("NO_SUCH_FILE");
    return read(file, { encoding: "utf8", signal: ctx.signal });
  },
};
