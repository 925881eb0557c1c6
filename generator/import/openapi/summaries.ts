import type { Origin } from "../../../runtime/core/schema.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { warning } from "../../diagnostics/finding.js";
import { count } from "../../diagnostics/print.js";

const SUMMARIES = {
  unsureKey: [
    "unfit-idempotency-key",
    "toolc's idempotency key is sent, but the description leaves open whether the API honours it, so a call whose answer is lost is not sent again.",
    "If the API's own documentation promises that, write `idempotency: { class: non_idempotent_write, resend: true }` in each contract.",
  ],
  literalPath: [
    "dropped-on-import",
    "the path has a name in angle brackets that no parameter declares, so it is sent as it is written.",
    "If it stands for a value, write it as `{name}` in `backend.request`, and add that field to the input.",
  ],
  unsentBody: [
    "dropped-on-import",
    "the optional body is left out, since a GET or HEAD request cannot have one.",
    "If the API takes the same request as a POST, import that. Otherwise write an executor.",
  ],
  unsentFiles: [
    "dropped-on-import",
    "files cannot be sent: only a multipart body carries them, and another of the body's types was chosen.",
    "To send files, import from a copy of the description in which the body is only multipart/form-data.",
  ],
} as const;

/** Warnings that may hold for many operations, and are each given once. */
export class Summaries {
  private readonly given = new Map<string, { finding: Finding; tools: Set<string> }>();

  /** All tools get the same finding, which is printed once, at the first of them. */
  add(kind: keyof typeof SUMMARIES, tool: string, at: Origin): Finding {
    const [code, message, remedy] = SUMMARIES[kind];
    const summary = this.given.get(kind) ?? { finding: warning(code, at, "", remedy), tools: new Set() };
    this.given.set(kind, summary);
    const [first, ...others] = summary.tools.add(tool);
    const more = others.length > 0 ? ` and ${count(others.length, "other tool")}` : "";
    return Object.assign(summary.finding, { message: `For ${first}${more}, ${message}` });
  }
}
