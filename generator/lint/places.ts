import type { Json, Place } from "../../runtime/core/json.js";
import type { Origin, Schema } from "../../runtime/core/schema.js";
import { below, placeIn } from "../diagnostics/finding.js";
import type { SourceFile } from "../load/source-file.js";
import type { Sources } from "../load/sources.js";
import type { Raw, RawKeywords } from "../schema/raw.js";
import { Reader } from "../schema/reader.js";

/** Finds where the parts of one tool are written in the user's files. */
export class Places {
  #reader?: Reader;

  constructor(
    private readonly sources: Sources,
    /** What the loader read: for a listed tool, a contract that exists only in memory. */
    private readonly contract: SourceFile,
    /** From a place in that contract to the user's file. */
    private readonly relocate: (at: Origin) => Origin = (at) => at,
  ) {}

  /** A key of the contract. */
  key(...keys: Place): Origin {
    return this.relocate(placeIn(this.contract.file, ...keys));
  }

  /** Where a schema is used, though it may only refer to another. */
  use(schema: Schema): Origin {
    return schema.origin ? this.relocate(schema.origin) : this.key("input");
  }

  /** Where its references end, so that a fault of a shared schema has one place. */
  definition(schema: Schema): Origin {
    const last = this.#parts(schema).at(-1);
    return last ? this.relocate(last.origin) : this.use(schema);
  }

  /** Where a keyword that holds for this schema is written, or else the definition. */
  keyword(schema: Schema, name: keyof RawKeywords): Origin {
    const part = this.#parts(schema).find(({ keywords }) => keywords[name] !== undefined);
    return part ? below(this.relocate(part.origin), name) : this.definition(schema);
  }

  /** What the user wrote there, even if it is something that a contract cannot keep. */
  written(at: Origin, ...keys: Place): Json | undefined {
    return this.sources.open(at.file).valueAt(below(at, ...keys).pointer);
  }

  #parts({ origin }: Schema): Raw[] {
    this.#reader ??= new Reader(
      placeIn(this.contract.file, "input"),
      (file) => ({
        value: (file === this.contract.file ? this.contract : this.sources.open(file)).parsed.value ?? null,
      }),
      [],
    );
    return origin ? this.#reader.parts([this.#reader.at(origin)]) : [];
  }
}
