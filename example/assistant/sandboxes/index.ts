import type { Sandboxes } from "toolc/testing";
import type { Context } from "../executors/context.js";
import type { Tools } from "../generated/index.js";

// This file is yours. `toolc generate` only adds a stub for each new tool.
// A sandbox lets the generated tests run a real executor, many times and with inputs that they make up.
// Nothing runs while an entry has `todo`. Replace it once the executor can reach nothing but what `setUp` makes:
//
//   reserve: {
//     setUp: () => ({ stock: new Set(["A"]) }), // becomes ctx.context
//     snapshot: ({ stock }) => [...stock], // all that the tool could change
//     succeeds: [{ input: { sku: "A" } }],
//     fails: { SOLD_OUT: { input: { sku: "B" } } },
//   },
export const sandboxes: Sandboxes<Tools, Context> = {
  read_file: { todo: true },
  run_script: { todo: true },
  run_shell: { todo: true },
  take_screenshot: { todo: true },
  write_file: { todo: true },
};
