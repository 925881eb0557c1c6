const MARGIN = 15;
const WIDTH = 100;
/** As much as fits on a line, ending at a space or after a comma where there is one. */
const LINE = new RegExp(`.{1,${WIDTH - MARGIN}}(?: |$|(?<=,)(?="|\\{))|.{${WIDTH - MARGIN}}`, "g");

/** Prints a conversation in two columns: who, and what. */
export class Transcript {
  readonly #print: (line: string) => void;

  constructor(print: (line: string) => void) {
    this.#print = print;
  }

  heading(text: string): void {
    this.#print(`\n${text}\n${"-".repeat(text.length)}`);
  }

  line(speaker: string, text: string): void {
    for (const [index, part] of (text.match(LINE) ?? []).entries()) {
      this.#print((index === 0 ? speaker : "").padEnd(MARGIN) + part.trimEnd());
    }
  }

  /** The very text that the model gets, with each issue on a line of its own. */
  result(text: string): void {
    for (const [index, part] of text.split(/(?=\{"path":)/).entries()) {
      this.line(index === 0 ? "model is told" : "", part);
    }
  }
}
