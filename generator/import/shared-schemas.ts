import { posix } from "node:path";
import { isObject, type Json, type JsonObject, pointerKeys, pointerTo } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import { ReferencedFiles } from "../load/references.js";
import { Sources } from "../load/sources.js";
import { KEYWORDS } from "../schema/keywords.js";
import type { WrittenDraft } from "./import-tool.js";
import { printYaml } from "./print-contract.js";

/** One definition of a draft, on its way into a file. */
interface Definition {
  name: string;
  schema: JsonObject;
  /** The file's name without its ending. */
  stem: string;
  /** How many files of its name hold something else. */
  skipped: number;
  text: string;
}

const FILE_REFERENCE = /(?<=\$ref: "?\w+)-\d+(?=\.yaml)/g;

/**
 * Moves the `$defs` of drafts into files that contracts share: one for each schema, apart for inputs and outputs.
 * A file that exists is used only if it says the very same, and is never changed.
 */
export class SharedSchemas {
  /** By path in lower case, since many disks ignore case. Null for a path that is free. */
  private readonly files = new Map<string, { path: string; text: string; isNew: boolean } | null>();
  private readonly printed = new Map<string, string>();
  private readonly overlay = new Map<string, string>();
  private referenced: ReferencedFiles;
  /** The files of the last draft. */
  private pending = new Map<string, string>();
  private isKept = true;

  constructor(
    private readonly sources: Sources,
    private readonly folder: string,
  ) {
    this.referenced = this.reader();
  }

  /** The contract that is left, and what the loader needs to read it. The draft itself stays whole. */
  extract(file: string, draft: JsonObject): { contract: JsonObject } & Omit<WrittenDraft, "source"> {
    // The loader remembers the files of a draft that it refused.
    if (!this.isKept && [...this.pending.keys()].some((path) => !this.fileAt(path))) this.referenced = this.reader();
    this.pending = new Map();
    this.isKept = false;
    const contract = { ...draft };
    const pointers = new Map<string, string>();
    for (const role of ["input", "output"]) {
      const schema = draft[role];
      if (!isObject(schema) || !isObject(schema.$defs)) continue;
      const { $defs, ...own } = schema;
      const folder = posix.join(this.folder, role);
      const definitions = this.place(own, $defs as Record<string, JsonObject>, folder);
      for (const { name, stem, text } of definitions.values()) {
        const path = `${folder}/${stem}.yaml`;
        this.pending.set(path, text);
        this.overlay.set(path, text);
        pointers.set(path, pointerTo("", role, "$defs", name));
      }
      const way = posix.relative(`/${posix.dirname(file)}`, `/${folder}`);
      contract[role] = withReferences(own, (name) => `${way}/${definitions.get(name)?.stem}.yaml`);
    }
    const pointerOf = (place: Origin): string => (pointers.get(place.file) ?? "") + place.pointer;
    return { contract, referenced: this.referenced, pointerOf };
  }

  /** Takes the names of the last draft's files for good, and returns those that are not on the disk. */
  keep(): Map<string, string> {
    this.isKept = true;
    for (const [path, text] of this.pending)
      if (!this.fileAt(path)) this.files.set(path.toLowerCase(), { path, text, isNew: true });
    return new Map([...this.pending].filter(([path]) => this.fileAt(path)?.isNew));
  }

  /** Gives each definition the first name that is free or holds the same text. That text names further files. */
  private place(root: JsonObject, schemas: Record<string, JsonObject>, folder: string): Map<string, Definition> {
    const definitions = new Map<string, Definition>();
    const innermostFirst: Definition[] = [];
    const visit = (name: string): string => {
      if (definitions.has(name)) return name;
      const definition = { name, schema: schemas[name] as JsonObject, stem: name, skipped: 0, text: "" };
      definitions.set(name, definition);
      withReferences(definition.schema, visit);
      innermostFirst.push(definition);
      return name;
    };
    withReferences(root, visit);

    const settle = (comparable: (text: string) => string): boolean => {
      let hasMoved = false;
      const claimed = new Set<string>();
      for (const definition of innermostFirst) {
        for (;;) {
          definition.text = this.print(withReferences(definition.schema, (name) => `${definitions.get(name)?.stem}.yaml`));
          const path = `${folder}/${definition.stem}.yaml`;
          const there = this.fileAt(path);
          const fits = !there || (there.path === path && comparable(there.text) === comparable(definition.text));
          if (fits && !claimed.has(path.toLowerCase())) break;
          definition.stem = `${definition.name}-${++definition.skipped + 1}`;
          hasMoved = true;
        }
        claimed.add(`${folder}/${definition.stem}.yaml`.toLowerCase());
      }
      return hasMoved;
    };
    // In a cycle, no member may give up its name over a reference to one that has yet to find its own.
    settle((text) => text.replace(FILE_REFERENCE, ""));
    while (settle((text) => text));
    return definitions;
  }

  private fileAt(path: string): { path: string; text: string; isNew: boolean } | null {
    const key = path.toLowerCase();
    if (!this.files.has(key)) {
      const text = this.sources.exists(path) ? this.sources.open(path).text.replaceAll("\r\n", "\n") : undefined;
      this.files.set(key, text === undefined ? null : { path, text, isNew: false });
    }
    return this.files.get(key) ?? null;
  }

  private print(schema: JsonObject): string {
    const key = JSON.stringify(schema);
    const text = this.printed.get(key) ?? printYaml(schema);
    this.printed.set(key, text);
    return text;
  }

  private reader(): ReferencedFiles {
    return new ReferencedFiles(new PlannedFiles(this.sources.root, this.overlay));
  }
}

/** With `--out`, the files of an import may lie in another project. */
class PlannedFiles extends Sources {
  override isOutside(file: string): boolean {
    return !this.overlay.has(file);
  }
}

/** A copy of a schema whose references to definitions lead where `addressOf` says. */
function withReferences<Schema extends Json>(schema: Schema, addressOf: (name: string) => string): Schema {
  if (!isObject(schema)) return schema;
  const inner = (part: Json): Json => withReferences(part, addressOf);
  const copy: JsonObject = { ...schema };
  for (const [keyword, held] of Object.entries(copy)) {
    const holds = KEYWORDS.get(keyword)?.holds;
    if (keyword === "$ref") copy.$ref = addressOf(pointerKeys(held as string)[1] as string);
    else if (holds === "schema") copy[keyword] = inner(held);
    else if (holds === "schemas") copy[keyword] = (held as Json[]).map(inner);
    else if (holds === "schema-map")
      copy[keyword] = Object.fromEntries(Object.entries(held as JsonObject).map(([key, part]) => [key, inner(part)]));
  }
  return copy as Schema;
}
