import type { Json } from "../core/json.js";
import type { Tools } from "../core/tool.js";
import type { TaskBase, ToolName } from "../gateway/api/index.js";
import { openTaskOf } from "../gateway/turn/open-task.js";
import { encode } from "../values/encode.js";
import { nearest } from "../values/nearest.js";

/** An executor's input has its defaults, which a model may leave out at any depth. */
type Sent<Input> = Input extends readonly unknown[]
  ? { [Index in keyof Input]: Sent<Input[Index]> }
  : Input extends object
    ? { [Key in keyof Input]?: Sent<Input[Key]> }
    : Input;

/**
 * The name and arguments that a model would send for this input, in the form that the task's provider was
 * shown. The input is not validated, so that a test can send a wrong one.
 *
 * @example
 * await task.call({ id: "call_1", ...encodeCall(task, "reserve", { sku: "A" }) });
 */
export function encodeCall<T extends Tools, Name extends ToolName<T>>(
  task: TaskBase<T>,
  tool: Name,
  input: Sent<NonNullable<T[Name]["types"]>["input"]>,
): { name: string; arguments: Json } {
  const { offers, services } = openTaskOf(task).session;
  const offer = offers.byTool.get(tool);
  if (!offer) {
    const meant = nearest(tool, offers.byTool.keys());
    throw new TypeError(`This task has no tool "${tool}".${meant ? ` Did you mean "${meant}"?` : ""}`);
  }
  // A task that opens loads every tool whose codec needs a validator.
  const version = services.catalogue
    .loaded(tool)
    ?.versions.find((it) => it.contract.version === offer.version);
  const validator = version?.input ?? { accepts: () => false };
  const value: Json = JSON.parse(JSON.stringify(input));
  return { name: offer.wire?.name ?? tool, arguments: encode(offer.wire?.codec, validator, value) };
}
