import { hash } from "node:crypto";
import type { Waiver } from "../config/accepted-format.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { placeIn, warning } from "../diagnostics/finding.js";

const ID_LENGTH = 8;

const keyOf = ({ tool, code, finding }: Omit<Waiver, "reason">): string =>
  JSON.stringify([tool, code, finding]);

/**
 * The entries under `accepted`. Each fits one finding, by a hash of its message, and serves one release: an entry
 * that the baseline has too was written for a change that is in the baseline already.
 */
export class Waivers {
  readonly #written: readonly Waiver[];
  readonly #file: string;
  readonly #spent: Set<Waiver>;
  readonly #open: Map<string, Waiver>;
  readonly #used = new Set<string>();

  constructor(written: readonly Waiver[], released: readonly Waiver[], file: string) {
    const wholeOf = (waiver: Waiver): string => keyOf(waiver) + waiver.reason;
    const old = new Set(released.map(wholeOf));
    this.#written = written;
    this.#file = file;
    this.#spent = new Set(written.filter((waiver) => old.has(wholeOf(waiver))));
    this.#open = new Map(written.filter((one) => !this.#spent.has(one)).map((one) => [keyOf(one), one]));
  }

  /**
   * Turns an accepted error into a warning with its reason, and tells of any other how to accept it.
   * `hidden` is what the message leaves out as secret. An entry must not fit another such value.
   */
  apply(tool: string, diagnostic: Diagnostic, hidden = ""): Diagnostic {
    const { severity, code, message, remedy } = diagnostic;
    if (severity !== "error") return diagnostic;
    const finding = hash("sha256", message + hidden).slice(0, ID_LENGTH);
    const key = keyOf({ tool, code, finding });
    const reason = this.#open.get(key)?.reason.trim();
    if (reason !== undefined) {
      this.#used.add(key);
      return { ...diagnostic, severity: "warning", remedy: `Accepted: ${reason}`, accepted: reason };
    }
    const paste = `- { tool: ${JSON.stringify(tool)}, code: ${code}, finding: "${finding}", reason: "" }`;
    return {
      ...diagnostic,
      remedy: `${remedy} If this is meant, add this line under \`accepted:\` in ${this.#file}, with your reason:`,
      paste,
    };
  }

  /** Call it last. */
  unused(): Finding[] {
    return this.#written.flatMap((waiver, index) => {
      const isSpent = this.#spent.has(waiver);
      if (!isSpent && this.#used.has(keyOf(waiver))) return [];
      const why = isSpent ? "is in the baseline too, so it has been used up" : "matches no finding";
      return warning(
        "waiver-unused",
        placeIn(this.#file, "accepted", index),
        `This entry for ${waiver.code} in ${waiver.tool} ${why}. It accepts nothing.`,
        isSpent
          ? "Delete it once its change is deployed. To accept the same finding again, give a new reason."
          : "Delete it, or replace it with the line that the finding shows. An error that `toolc generate` reports cannot be accepted.",
      );
    });
  }
}
