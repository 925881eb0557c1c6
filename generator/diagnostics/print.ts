import { styleText } from "node:util";
import type { Json } from "../../runtime/core/json.js";
import type { Diagnostic } from "./diagnostic.js";
import { printJson } from "./visible.js";

/** A longer line, as in minified JSON, is shown only around the column. */
const EXCERPT_WIDTH = 120;
const LONGEST_SHOWN = 120;
const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\uff01-\uff60]/gu;

type Paint = (style: "red" | "yellow" | "bold" | "dim", text: string) => string;

/** Each diagnostic with its source line and remedy, then a count. Empty if there are none. */
export function formatText(diagnostics: readonly Diagnostic[], options: { color?: boolean } = {}): string {
  if (diagnostics.length === 0) return "";
  const blocks = diagnostics.map((diagnostic) => formatOne(diagnostic, options));
  return `${[...blocks, formatTotal(diagnostics)].join("\n\n")}\n`;
}

export function formatTotal(diagnostics: readonly Diagnostic[]): string {
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const total = [
    errors && count(errors, "error"),
    errors < diagnostics.length && count(diagnostics.length - errors, "warning"),
  ];
  return total.filter(Boolean).join(", ");
}

/** For formats that have no field for the remedy. */
export function withRemedy({
  message,
  remedy,
  paste = "",
}: Pick<Diagnostic, "message" | "remedy" | "paste">): string {
  return `${message} ${remedy} ${paste}`.trimEnd();
}

export function formatJson(diagnostics: readonly Diagnostic[]): string {
  return printJson(jsonRows(diagnostics));
}

export function jsonRows(diagnostics: readonly Diagnostic[]): object[] {
  return diagnostics.map(({ code, severity, file, line, column, witness, accepted, ...words }) => ({
    code,
    severity,
    file,
    line,
    column,
    message: withRemedy(words),
    witness,
    accepted,
    tools: words.tools?.length ? words.tools : undefined,
    field: words.field,
    parts: words.parts,
  }));
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function formatOne(diagnostic: Diagnostic, { color }: { color?: boolean }): string {
  const paint: Paint = (style, text) => (color ? styleText(style, text, { validateStream: false }) : text);
  const { file, line, column, severity, code, message, remedy, witness, sourceLine } = diagnostic;
  const tint = severity === "error" ? "red" : "yellow";
  const place = paint("bold", `${printable(file)}:${line}:${column}`);
  const lines = [`${place}: ${paint(tint, severity)} ${paint("dim", `[${code}]`)} ${printable(message)}`];
  if (sourceLine !== "") {
    const { text, caret } = excerpt(sourceLine, column - 1);
    const gutter = (label: string): string => paint("dim", `  ${label.padStart(String(line).length)} |`);
    lines.push(`${gutter(String(line))} ${text}`, `${gutter("")} ${" ".repeat(caret)}${paint(tint, "^")}`);
  }
  if (witness !== undefined) lines.push(`  For example: ${printable(showValue(witness))}`);
  if (remedy !== "") lines.push(`  ${printable(remedy)}`);
  if (diagnostic.paste) lines.push(`  ${printable(diagnostic.paste)}`);
  return lines.join("\n");
}

/** A value as JSON, with the middle of each very long string or list left out. */
export function showValue(value: Json): string {
  return JSON.stringify(value, (_, part: Json) => {
    if (typeof part === "string" && part.length > LONGEST_SHOWN)
      return `${part.slice(0, 20)}... (${count([...part].length, "character")})`;
    return Array.isArray(part) && part.length > LONGEST_SHOWN
      ? [part[0], `... (${count(part.length, "item")})`]
      : part;
  });
}

function excerpt(line: string, index: number): { text: string; caret: number } {
  const start = Math.max(0, Math.min(index - EXCERPT_WIDTH / 2, line.length - EXCERPT_WIDTH));
  const end = start + EXCERPT_WIDTH;
  const before = printable((start > 0 ? "..." : "") + line.slice(start, index));
  const after = printable(line.slice(index, end) + (end < line.length ? "..." : ""));
  return { text: before + after, caret: [...before.replace(/\p{Mn}/gu, "").replace(WIDE, "  ")].length };
}

/** Text from a user's file must not reach the terminal as control codes. */
export function printable(text: string): string {
  return text.replace(/[\t\r\n]/g, " ").replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, "\ufffd");
}
