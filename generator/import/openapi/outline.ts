import { MAX_BUILD_DEPTH } from "../../schema/limits.js";
import type { Located } from "../tool-list.js";
import { choicesOf } from "./keywords.js";
import type { Merged, Merger } from "./merge.js";
import { isSecret } from "./secrets.js";
import type { Unions } from "./unions.js";

/** An output is described to the greatest depth at which it has no more parts than this. */
const MAX_OUTPUT_PARTS = 150;
const MAX_OUTPUT_DEPTH = 6;

interface Extent {
  parts: number;
  /** Whether any object lies too deep to have its fields listed. */
  isCut: boolean;
}

/** Measures outputs, which in a large API reach most of its schemas. Depth counts levels of fields. */
export class Outline {
  private readonly extents = new Map<string, Extent>();
  private readonly secrets = new Map<string, boolean>();

  constructor(
    private readonly merger: Merger,
    private readonly unions: Unions,
  ) {}

  depthFor(merged: Merged): number {
    let depth = 1;
    while (depth < MAX_OUTPUT_DEPTH && this.extent(merged, depth + 1).parts <= MAX_OUTPUT_PARTS) depth++;
    return depth;
  }

  extent(merged: Merged, depth: number, around = 0): Extent {
    if (around > MAX_BUILD_DEPTH) return { parts: Infinity, isCut: true };
    const key = `${merged.key}@${depth}`;
    const known = this.extents.get(key);
    if (known) return known;
    // What meets itself at one depth is a list or a union of itself.
    this.extents.set(key, { parts: 1, isCut: true });
    const extent = { parts: 1, isCut: depth === 0 && merged.fields.size > 0 };
    const include = (schemas: Located[], left: number): void => {
      const inner = this.extent(this.merger.merge(schemas), left, around + 1);
      extent.parts += inner.parts;
      extent.isCut ||= inner.isCut;
    };
    if (!extent.isCut) {
      for (const field of merged.fields.values()) include(field, depth - 1);
      for (const schemas of this.beside(merged)) include(schemas, depth);
    }
    this.extents.set(key, extent);
    return extent;
  }

  /** Whether a secret lies anywhere below. */
  holdsSecret(start: Merged): boolean {
    const search = (): boolean => {
      const reached = new Set([start]);
      for (const merged of reached) {
        for (const [name, schemas] of merged.fields) {
          const field = this.merger.merge(schemas);
          if (isSecret(name, field, merged.fields.keys())) return true;
          reached.add(field);
        }
        for (const schemas of this.beside(merged)) reached.add(this.merger.merge(schemas));
      }
      return false;
    };
    const holds = this.secrets.get(start.key) ?? search();
    this.secrets.set(start.key, holds);
    return holds;
  }

  /** The schemas inside one that lie at its own depth. */
  private beside(merged: Merged): Located[][] {
    const branches = choicesOf(merged) ? [] : this.unions.of(merged).flat();
    return [merged.items, merged.others, ...branches.map(({ schemas }) => schemas)].filter(
      (list) => list.length > 0,
    );
  }
}
