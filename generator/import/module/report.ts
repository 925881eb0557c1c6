import { posix } from "node:path";
import { listOf } from "../../../runtime/values/describe.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../../diagnostics/finding.js";
import type { SourceFile } from "../../load/source-file.js";
import type { Framework, InspectedTool, Loss, Skipped } from "./inspection.js";

/** Code that the frameworks keep in closures, so that only the module's text shows it. */
const HIDDEN: (Loss & { framework: Framework; sign: RegExp })[] = [
  {
    framework: "langchain",
    sign: /\bnew Command\(|\binterrupt\(|\bgetCurrentTaskInput\(|\b(runtime|config)\.state\b/,
    message:
      "now run outside a graph. A call fails if it uses `interrupt` or the graph's state, or returns a Command that holds more than a message.",
    remedy:
      "In place of `interrupt`, put `approval: required` in the contract. Keep state in the task's context.",
  },
  ...(["ai", "langchain"] as const).map((framework) => ({
    framework,
    sign: /\bthrow\b/,
    message:
      "may throw. The model no longer gets the exception's text, and for a write the outcome is unknown, which holds back that tool's next calls.",
    remedy:
      "Where nothing was changed, return the error as a result, or refuse the call in a `check`. To show the text, give the gateway or serve.ts a `describeError`.",
  })),
  {
    framework: "agents",
    sign: /\.(refine|superRefine|check)\(/,
    message: "may have refinements. They still run, but the model cannot see them.",
    remedy: "State each rule in a description, or in the contract's schema.",
  },
];

export function reportLosses(module: SourceFile, tools: readonly InspectedTool[]): Finding[] {
  const hidden = HIDDEN.flatMap(({ framework, sign, message, remedy }) => {
    const names = tools.filter((tool) => tool.framework === framework).map(({ name }) => name);
    const offset = module.text.search(sign);
    if (names.length === 0 || offset < 0) return [];
    return { ...reportLoss(module, "", { message: `${listOf(names, "and")} ${message}`, remedy }), offset };
  });
  const seen = tools.flatMap(({ name, losses }) =>
    losses.map(({ message, remedy }) => reportLoss(module, name, { message: `${name} ${message}`, remedy })),
  );
  return [...seen, ...hidden];
}

export function reportLoss(module: SourceFile, name: string, { message, remedy }: Loss): Finding {
  return near(module, name, warning("lost-on-import", placeIn(module.file), message, remedy));
}

export function reportSkipped(module: SourceFile, { name, kind, message, remedy }: Skipped): Finding {
  const report = kind === "tool" ? error : warning;
  const code = kind === "provider" ? "not-a-function" : "not-imported";
  return near(
    module,
    name,
    report(code, placeIn(module.file), `${name} was not imported. ${message}`, remedy),
  );
}

export function reportNoTools({ file }: SourceFile): Finding {
  return error(
    "not-a-tool-list",
    placeIn(file),
    "toolc ran this module, and found no tool to import among its exports.",
    "Export tools of the AI SDK, LangChain or the OpenAI Agents SDK: by name, or in a record or a list.",
  );
}

/** At the line of the module that threw or does not parse, where the error names one. */
export function reportFailure(
  module: SourceFile,
  { message, stack }: { message: string; stack: string },
): Finding {
  const [, after = ""] = stack.split(`/${posix.basename(module.file)}:`);
  const linesBefore = module.text.split("\n").slice(0, (Number.parseInt(after, 10) || 1) - 1);
  const finding = error(
    "module-failed",
    placeIn(module.file),
    `toolc ran this module to find its tools. ${message}`,
    `Make \`npx tsx ${module.file}\` work, with any variables that it needs, or move the tools to a module that only defines them.`,
  );
  return { ...finding, offset: linesBefore.reduce((offset, line) => offset + line.length + 1, 0) };
}

/** Values have no positions, so a finding goes where the tool's name is declared, or else first written. */
function near({ text }: SourceFile, name: string, finding: Finding): Finding {
  const word = `(?<![\\w$])${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\w$])`;
  const patterns = [
    `(?<=\\b(?:const|function|class) |\\bname\\s*[:=]\\s*["'])${word}`,
    `${word}(?=["']?:)`,
    word,
  ];
  const offsets = name === "" ? [] : patterns.map((pattern) => text.search(new RegExp(pattern)));
  return { ...finding, offset: offsets.find((offset) => offset >= 0) ?? 0 };
}
