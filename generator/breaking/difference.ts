/** One thing that differs between two contracts, in words for a person. Plain data. */
export interface Difference {
  /** `weakened`: a safeguard guards less. `breaking`: a call or a result that fitted no longer does. */
  weight: "weakened" | "breaking" | "change" | "wording";
  /** One or two sentences. Names of fields and keys stand in backticks. */
  text: string;
}

/** What a branch does to one tool. */
export interface ToolChange {
  /** Its name now or, if it has been removed, as it was released. */
  name: string;
  status: "added" | "removed" | "changed";
  /** The released name, if that was another. */
  renamedFrom?: string;
  /** In the order of `Difference.weight`. */
  differences: Difference[];
}
