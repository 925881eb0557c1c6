import { readFile as read } from "node:fs/promises";
import type { ReadFileContext, ReadFileExecutor } from "../generated/index.js";
import { locate } from "./_shared.js";
import type { Context } from "./context.js";

export const readFile: ReadFileExecutor<Context> = {
  async run({ path }, ctx: ReadFileContext<Context>) {
    return read((await locate(ctx.context, path)) ?? ctx.fail("NO_SUCH_FILE"), "utf8");
  },
};
