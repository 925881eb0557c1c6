/** One file that is not as it should be. */
export interface FileChange {
  /** Project-relative, with `/` separators. */
  folder: string;
  /** Relative to `folder`. */
  path: string;
  /** Absent: the file is missing. */
  before?: string;
  /** Absent: the file is left over. */
  after?: string;
  /** Absent: it is generated. */
  role?: "executor" | "sandbox";
}

export type ChangeKind = "missing" | "changed" | "leftover";

export function kindOf({ before, after }: FileChange): ChangeKind {
  if (before === undefined) return "missing";
  return after === undefined ? "leftover" : "changed";
}
