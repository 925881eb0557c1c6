import type { Place } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import { type PathStep, parsePath } from "../../runtime/values/path.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import type { SourceFile } from "../load/source-file.js";

/** One place where a contract names a tool. */
export interface Mention {
  role: "use" | "statusTool" | "dependsOn" | "x-from";
  tool: string;
  /** For `x-from`: into that tool's output. */
  path?: string;
  at: Origin;
}

/** What the parts that read one contract file share. */
export class Reading {
  readonly findings: Finding[] = [];
  readonly mentions: Mention[] = [];
  /** The other files that `$ref` led to. */
  readonly references = new Set<string>();

  constructor(readonly source: SourceFile) {}

  at(place: Place): Origin {
    return placeIn(this.source.file, ...place);
  }

  /** Whether the file has anything here, right or wrong. */
  has(place: Place): boolean {
    return this.source.valueAt(this.at(place).pointer) !== undefined;
  }

  error(code: string, place: Place, message: string, remedy: string): void {
    this.findings.push(error(code, this.at(place), message, remedy));
  }

  mention(role: Mention["role"], tool: string, place: Place): string {
    this.mentions.push({ role, tool, at: this.at(place) });
    return tool;
  }

  path(text: string, place: Place): PathStep[] | undefined {
    const steps = parsePath(text);
    if (!steps) {
      const remedy =
        "Write `a.b` for a field, `a[]` for items, `a.*` for a map's values, or `.` for the whole.";
      this.error("invalid-path", place, `\`${text}\` is not a path.`, remedy);
    }
    return steps;
  }
}

/** The items that are not holes, each with its index in the file. */
export function present<Item>(items: readonly (Item | undefined)[] = []): [index: number, item: Item][] {
  return [...items.entries()].filter((entry): entry is [number, Item] => entry[1] !== undefined);
}
