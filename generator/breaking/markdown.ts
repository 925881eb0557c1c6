import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { codeSpan, inlineText } from "../diagnostics/markdown-text.js";
import { count, showValue } from "../diagnostics/print.js";
import type { ToolChange } from "./difference.js";

/** GitHub takes 65,536 characters in a comment. This leaves room for a line of the caller's own. */
const MAX_LENGTH = 60_000;

interface Outcome {
  diagnostics: readonly Diagnostic[];
  tools: readonly string[];
  changes: readonly ToolChange[];
}

/** The result of `breaking` as a summary for a pull request, with what matters most first. */
export function formatMarkdown({ diagnostics, tools, changes }: Outcome): string {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const weakened = errors.filter(({ code }) => code === "safety-weakened");
  const breaks = errors.filter(({ code }) => code !== "safety-weakened");
  const accepted = diagnostics.filter((one) => one.accepted !== undefined);
  const warnings = diagnostics.filter((one) => one.severity === "warning" && one.accepted === undefined);
  const told = new Set(diagnostics.map(({ message }) => message));
  const faults = [
    weakened.length > 0 && count(weakened.length, "weakened safeguard"),
    breaks.length > 0 && count(breaks.length, "breaking change"),
  ].filter(Boolean);
  const passed =
    accepted.length > 0 ? `passed, with ${count(accepted.length, "accepted finding")}` : "passed";
  const head = [
    `## toolc breaking: ${errors.length > 0 ? `failed, with ${faults.join(" and ")}` : passed}`,
    `Compared ${count(tools.length, "released tool")}. This changes ${count(changes.length, "tool")}.`,
  ];
  const items = [
    ...section("Weakened safeguards", weakened.map(findingItem)),
    ...section("Breaking changes", breaks.map(findingItem)),
    ...section("Accepted", accepted.map(findingItem)),
    ...section("Warnings", warnings.map(findingItem)),
    ...section(
      "Other changes",
      changes.flatMap((change) => changeItems(change, told)),
    ),
  ];
  let text = `${head.join("\n\n")}\n`;
  for (const [index, item] of items.entries()) {
    if (text.length + item.length > MAX_LENGTH)
      return `${text}\nNot shown, for lack of room: ${count(items.length - index, "more item")}. \`toolc docs --against\` shows every change.\n`;
    text += item;
  }
  return text;
}

/** A heading travels with its first item, so that none is left without one. */
function section(heading: string, items: string[]): string[] {
  return items.map((item, index) => (index === 0 ? `\n### ${heading}\n\n${item}` : item));
}

function findingItem({ file, line, code, message, witness, remedy, paste, accepted }: Diagnostic): string {
  const details = [
    witness !== undefined && `For example: ${codeSpan(showValue(witness))}`,
    accepted === undefined
      ? remedy && `${inlineText(remedy)}${paste ? ` ${codeSpan(paste)}` : ""}`
      : `Reason: ${inlineText(accepted)}`,
  ].filter(Boolean);
  const lines = [`- ${codeSpan(`${file}:${line}`)} (${code}): ${inlineText(message)}`, ...details];
  return `${lines.join("\n  - ")}\n`;
}

function changeItems({ name, status, renamedFrom, differences }: ToolChange, told: Set<string>): string[] {
  const state = renamedFrom === undefined ? status : `renamed from ${codeSpan(renamedFrom)}`;
  return differences
    .filter(({ weight, text }) => weight !== "weakened" && !told.has(text))
    .map(
      ({ text }, index) => `${index === 0 ? `- ${codeSpan(name)}, ${state}\n` : ""}  - ${inlineText(text)}\n`,
    );
}
