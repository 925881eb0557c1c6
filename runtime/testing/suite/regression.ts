import { getOwn } from "../../core/json.js";
import type { Tools } from "../../core/tool.js";
import { readBundle, UnreadableBundle } from "../../gateway/observe/replay/read-bundle.js";
import { replay, type Verdict } from "../../gateway/observe/replay/replay.js";
import type { ProjectFiles } from "./project.js";
import { type Check, ensure } from "./subject.js";

const inWords = (error: Verdict["error"]): string => (error ? `${error.code} (${error.class})` : "no error");

/** A saved turn must fare today as it did then. */
export function regressionCheck(file: string, tools: Tools, files: ProjectFiles): Check {
  return async () => {
    try {
      const bundle = readBundle(file);
      const converters: [string, object][] = [];
      for (const { tool = "" } of bundle.calls)
        if (getOwn(tools, tool)?.converters) converters.push([tool, await files.executor(tool)]);
      const { calls, changed } = await replay(bundle, tools, Object.fromEntries(converters));
      const lines = bundle.calls.map(
        ({ id, tool, error }, index) =>
          `  ${id} to ${tool ?? "an unknown tool"}: ${inWords(error)} then, ${inWords(calls[index]?.error)} today`,
      );
      ensure(
        !changed,
        ["Today's contracts treat this turn otherwise. If that is meant, delete the bundle.", ...lines].join(
          "\n",
        ),
      );
    } catch (error) {
      throw error instanceof UnreadableBundle ? new Error(`${error.message} ${error.remedy}`) : error;
    }
  };
}
