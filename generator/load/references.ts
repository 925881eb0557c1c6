import type { SourceFile } from "./source-file.js";
import type { Sources } from "./sources.js";

type Fetched = SourceFile | { refused: string };

/** The files that `$ref` may reach: those inside the project, and nothing on the network. */
export class ReferencedFiles {
  private readonly fetched = new Map<string, Fetched>();

  constructor(private readonly sources: Sources) {}

  get(file: string): Fetched {
    const fetched = this.fetched.get(file) ?? this.fetch(file);
    this.fetched.set(file, fetched);
    return fetched;
  }

  private fetch(file: string): Fetched {
    if (this.sources.isOutside(file)) return { refused: "The file is outside the project." };
    if (!this.sources.exists(file)) return { refused: `There is no file ${file}.` };
    // Anything else, such as `.env`, must not be echoed in a diagnostic.
    if (!/\.(ya?ml|json)$/i.test(file)) return { refused: "Only .yaml, .yml and .json files are read." };
    return this.sources.open(file);
  }
}
