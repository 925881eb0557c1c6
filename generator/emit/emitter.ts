import type { JsonObject } from "../../runtime/core/json.js";
import type { ToolVersion } from "../../runtime/core/tool.js";
import type { Contract } from "../ir/contract.js";
import type { EmittedFile } from "./file.js";

/** A project's checked contracts, as plain data. */
export interface Ir {
  /** In order of name. */
  tools: IrTool[];
}

export interface IrTool {
  name: string;
  /** Oldest first; never empty. */
  versions: IrVersion[];
}

/** One version of a tool. */
export interface IrVersion {
  contract: Contract;
  /** What each of the project's providers is shown of it, with the plan that decodes their arguments. */
  wire: ToolVersion["wire"];
}

/**
 * A function from the IR to files, as `emitters` in `toolc.yaml` names them.
 *
 * @example
 * const emit: Emitter = ({ tools }) => [{ path: "tools.txt", text: tools.map(({ name }) => name).join("\n") }];
 * export default emit;
 */
export type Emitter<Options = JsonObject> = (
  ir: Ir,
  options: Options,
) => EmittedFile[] | Promise<EmittedFile[]>;
