import type { FileInfo } from "@apidevtools/json-schema-ref-parser";
import type { Json } from "../../runtime/core/json.js";
import type { SourceFile } from "./source-file.js";
import type { Sources } from "./sources.js";

/** References are resolved as URLs under this root, so that no name on the disk above the project matters. */
const BASE = "toolc://project/root/";
const FILE_REFERENCE = /\$ref["']?\s*:\s*["']?[^#"'\s]/;

type Fetched = SourceFile | { refused: string };

/** The files that `$ref` may reach: those inside the project, and nothing on the network. */
export class ReferencedFiles {
  private readonly fetched = new Map<string, Fetched>();

  constructor(private readonly sources: Sources) {}

  /** Finds and fetches all that these files refer to, directly or not, in one pass. */
  async fetchFor(files: readonly string[]): Promise<void> {
    const referring = files.filter((file) => FILE_REFERENCE.test(this.sources.open(file).text));
    if (referring.length === 0) return;
    const { $RefParser } = await import("@apidevtools/json-schema-ref-parser");
    const roots = referring.map((file) => ({
      $ref: BASE + file.split("/").map(encodeURIComponent).join("/"),
    }));
    const project = { order: 1, canRead: true, read: ({ url }: FileInfo) => ({ value: this.valueAt(url) }) };
    const parsed = {
      order: 1,
      canParse: true,
      allowEmpty: true,
      parse: ({ data }: FileInfo) => (data as unknown as { value: Json }).value,
    };
    await new $RefParser()
      .resolve(
        BASE,
        { allOf: roots },
        {
          resolve: { file: false, http: false, project },
          parse: { json: false, yaml: false, text: false, binary: false, parsed },
        },
      )
      // A reference that is no URL at all is reported, with its line, when its schema is read.
      .catch(() => undefined);
  }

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

  private valueAt(url: string): Json {
    const fetched = url.startsWith(BASE) ? this.get(decodeURIComponent(url.slice(BASE.length))) : undefined;
    return (fetched && "parsed" in fetched && fetched.parsed.value) || {};
  }
}
