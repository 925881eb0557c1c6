import { writeOutput } from "../../arguments/output.js";
import type { Json } from "../../core/json.js";
import type { Attachments } from "../../results/attachments.js";
import { cutToFit } from "../../results/cut.js";
import { resultText } from "../../results/text.js";
import { MAX_OUTPUT_BYTES, MIN_RESULT_BYTES } from "../../values/limits.js";
import type { Limits } from "../api/index.js";
import type { Answer } from "../state/answer.js";
import { type CallWithTool, type ReceivedCall, reportError } from "../state/call.js";
import type { LoadedTool } from "../tools/catalogue.js";

/** The most UTF-8 bytes that one unit of a string's length takes. */
const BYTES_PER_UNIT = 3;

/** The size of the text that the model may be given. */
export function resultLimit(tool: LoadedTool | undefined, limits: Limits): number {
  return tool?.policy.result?.maxBytes ?? limits.resultBytes;
}

/** The size above which an output is refused. */
export function outputLimit(tool: LoadedTool | undefined, limits: Limits): number {
  const maxBytes = resultLimit(tool, limits);
  return mayCut(tool, maxBytes) ? Math.max(maxBytes, MAX_OUTPUT_BYTES) : maxBytes;
}

function mayCut(tool: LoadedTool | undefined, maxBytes: number): boolean {
  return tool?.policy.result?.overflow !== "refuse" && maxBytes >= MIN_RESULT_BYTES;
}

/** An executor's output, checked against the newest contract. */
export function checkOutput(call: CallWithTool, value: unknown): ReturnType<typeof writeOutput> {
  const { name, newest } = call.tool;
  const checked = writeOutput(newest.output, value, outputLimit(call.tool, call.session.services.limits));
  if ("failure" in checked) {
    const { code, faults } = checked.failure;
    const why =
      faults.length > 0 ? ` Its faults, by path (\`.\` is the whole) and rule: ${faults.join("; ")}.` : "";
    reportError(call, new Error(`The output of ${name} was not passed on: ${code}.${why}`), "output");
  }
  return checked;
}

/** Returns what is wrong with a run's attachments, and tells the application. */
export function checkAttachments(
  call: CallWithTool,
  attachments: Attachments | undefined,
): Attachments["fault"] {
  const fault = attachments?.fault;
  if (fault)
    reportError(
      call,
      new Error(`The attachments of ${call.tool.name} were not passed on: ${fault.reason}.`),
      "output",
    );
  return fault;
}

/** The text that the model gets for a value, cut if it is too long. `json` is the value's, if that is at hand. */
export function shownResult(
  { tool, session }: ReceivedCall,
  value: Json,
  json?: string,
): Pick<Answer, "result" | "cut"> {
  const result = resultText(value, json);
  const shown = fitted(tool, session.services.limits, value, result);
  return shown === value ? { result } : { result: resultText(shown), cut: true };
}

/** The value itself, or a cut copy if its text is too long for the model. */
export function fitted(
  tool: LoadedTool | undefined,
  limits: Limits,
  value: Json,
  text = resultText(value),
): Json {
  const maxBytes = resultLimit(tool, limits);
  const fits = text.length * BYTES_PER_UNIT <= maxBytes || Buffer.byteLength(text) <= maxBytes;
  return fits || !mayCut(tool, maxBytes) ? value : cutToFit(value, maxBytes);
}
