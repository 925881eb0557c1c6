import type { Config } from "../config/config.js";
import type { Conventions } from "../config/conventions.js";
import type { Ir, IrTool } from "./emitter.js";
import type { EmittedFile } from "./file.js";
import { emitSuite } from "./suite.js";
import type { emitTool } from "./tool.js";
import { emitIndex } from "./tool-index.js";

interface Options {
  config: Config;
  conventions: Conventions;
  /** `emitTool`, or what it gave for the same tool before. */
  emitTool(tool: IrTool, index: number): ReturnType<typeof emitTool>;
}

/** The emitter of the generated folder. */
export function emitTypeScript({ tools }: Ir, { config, conventions, emitTool }: Options): EmittedFile[] {
  const emitted = tools.map(emitTool);
  const summaries = emitted.map(({ summary }) => summary);
  return [
    ...emitted.flatMap(({ files }) => files),
    emitIndex(summaries, conventions.imports, config.backends),
    ...(config.tests ? [emitSuite(summaries, config, conventions)] : []),
  ];
}
