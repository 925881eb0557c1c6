import type { Json, Place } from "../../runtime/core/json.js";
import type { Origin, Schema } from "../../runtime/core/schema.js";
import { below, placeIn } from "../diagnostics/finding.js";
import type { SourceFile } from "../load/source-file.js";
import type { Sources } from "../load/sources.js";
import type { Raw, RawKeywords } from "../schema/raw.js";
import { Reader } from "../schema/reader.js";

/** Finds where the parts of one tool are written in its contract, or in the files that it refers to. */
export class Places {
  #reader?: Reader;

  constructor(
    private readonly sources: Sources,
    /** What the loader read: for a listed tool, a contract that exists only in memory. */
    private readonly contract: SourceFile,
  ) {}

  /** A key of the contract. */
  key(...keys: Place): Origin {
    return placeIn(this.contract.file, ...keys);
  }

  /** Where a schema is used, though it may only refer to another. */
  use(schema: Schema): Origin {
    return schema.origin ?? this.key("input");
  }

  /** Where its references end, so that a fault of a shared schema has one place. */
  definition(schema: Schema): Origin {
    return this.#parts(schema).at(-1)?.origin ?? this.use(schema);
  }

  /** Where a keyword that holds for this schema is written, or else the definition. */
  keyword(schema: Schema, name: keyof RawKeywords): Origin {
    const part = this.#parts(schema).find(({ keywords }) => keywords[name] !== undefined);
    return part ? below(part.origin, name) : this.definition(schema);
  }

  /** The value as it is written there, before references are followed and defaults filled in. */
  written(at: Origin, ...keys: Place): Json | undefined {
    return this.#open(at.file).valueAt(below(at, ...keys).pointer);
  }

  #open(file: string): SourceFile {
    return file === this.contract.file ? this.contract : this.sources.open(file);
  }

  #parts({ origin }: Schema): Raw[] {
    this.#reader ??= new Reader(
      this.key("input"),
      (file) => ({ value: this.#open(file).parsed.value ?? null }),
      [],
    );
    return origin ? this.#reader.parts([this.#reader.at(origin)]) : [];
  }
}
