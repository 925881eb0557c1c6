import { list, mapping, text } from "../load/shapes.js";

/** One finding of `toolc breaking` that is meant. */
export interface Waiver {
  tool: string;
  code: string;
  /** Tells it from the tool's other findings of that code. */
  finding: string;
  reason: string;
}

export const ACCEPTED_FORMAT = list(
  "Errors of `toolc breaking` that are meant. Each error shows the line to add here.",
  mapping("One finding, accepted for one release.", ["tool", "code", "finding", "reason"], {
    tool: text("The tool's name."),
    code: text("The finding's code, such as safety-weakened."),
    finding: text("The finding's id, as `toolc breaking` shows it."),
    reason: text("Why this is right. It is shown with the finding."),
  }),
);
