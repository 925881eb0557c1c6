import { dirname, posix, resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import type { FileInfo } from "@apidevtools/json-schema-ref-parser";
import { childOf, isObject, type Json } from "../../../runtime/core/json.js";
import type { Origin } from "../../../runtime/core/schema.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { below, error, placeIn } from "../../diagnostics/finding.js";
import { Sources } from "../../load/sources.js";
import { findTarget } from "../convert-schema.js";
import type { Located } from "../tool-list.js";
import { readLeniently } from "./lenient.js";

const BASE = "toolc://description/";
const ADDRESS = /^([a-z][a-z0-9+.-]*:|[/\\])/i;
/** No contract takes anything from these, and in a large description they are half of the files. */
const UNUSED = /^(examples?|x-code-?samples)$/i;
const REMEDY = "Refer to a YAML or JSON file in the description's folder or in the project, by a relative path.";

/** Ends the import of one operation. */
export class Unimportable extends Error {
  constructor(readonly finding: Finding) {
    super(finding.message);
  }
}

export function unimportable(at: Origin, message: string, remedy: string): Unimportable {
  return new Unimportable(error("not-imported", at, message, remedy));
}

export function member(holder: Located | undefined, key: string | number): Located | undefined {
  const value = childOf(holder?.value, key) ?? null;
  return holder && value !== null ? { value, at: below(holder.at, key) } : undefined;
}

/** The entries of a map or a list, without those that have no value. */
export function members(holder: Located | undefined): [key: string, member: Located][] {
  const keys = typeof holder?.value === "object" ? Object.keys(holder.value ?? {}) : [];
  return keys.flatMap((key) => {
    const found = member(holder, key);
    return found ? [[key, found] as [string, Located]] : [];
  });
}

/** Empty where there is no text. */
export function textAt(holder: Located | undefined, key: string): string {
  const value = childOf(holder?.value, key);
  return typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
}

/**
 * An API description in one file or many. Each value stays in its own file, so that a finding can point at it,
 * and so that the siblings of a `$ref` are never mixed into what it names.
 */
export class Description {
  readonly findings: Finding[] = [];
  private readonly tree: Sources;
  private readonly files = new Map<string, Located | string>();
  private readonly references = new Map<string, Located<string>[]>();
  private readonly targets = new Map<string, Located | Finding>();
  private uses?: Map<Json, number>;

  constructor(
    private readonly sources: Sources,
    readonly file: string,
  ) {
    this.tree = new Sources(dirname(resolve(sources.root, file)));
  }

  /** Undefined if the file cannot be read; `findings` says why. */
  get root(): Located | undefined {
    const root = this.open(this.file);
    return typeof root === "string" ? undefined : root;
  }

  /** Finds and reads the files that the description refers to, directly or not. */
  async fetch(): Promise<void> {
    if (this.referencesIn(this.file).every(({ value }) => value.startsWith("#"))) return;
    const { $RefParser } = await import("@apidevtools/json-schema-ref-parser");
    const urlOf = (file: string): string => BASE + encodeURIComponent(file);
    const linksOf = (file: string): Json => {
      const files = new Set(this.referencesIn(file).flatMap((reference) => fileOf(reference) ?? []));
      return { allOf: [...files].map((linked) => ({ $ref: urlOf(linked) })) };
    };
    const read = ({ url }: FileInfo): object => ({ value: linksOf(percentDecode(url.slice(BASE.length))) });
    const parse = ({ data }: FileInfo): Json => (data as unknown as { value: Json }).value;
    await new $RefParser().resolve(urlOf(this.file), linksOf(this.file) as object, {
      resolve: { file: false, http: false, tree: { order: 1, canRead: true, read } },
      parse: { json: false, yaml: false, text: false, binary: false, read: { order: 1, canParse: true, parse } },
    });
  }

  /** What a `$ref` names, or why it cannot be had. */
  target(reference: Located<string>): Located | Finding {
    const key = `${reference.at.file}\n${reference.value}`;
    const known = this.targets.get(key);
    if (known) return known;
    const found = this.find(reference);
    if (typeof found === "string") {
      const message = `The reference ${reference.value} cannot be followed. ${found}`;
      return error("unresolved-reference", reference.at, message, REMEDY);
    }
    // `#/$defs/...` may start from the schema that holds it.
    if (!reference.value.startsWith("#/$defs/")) this.targets.set(key, found);
    return found;
  }

  /** The object that stands at a place, through any chain of references. */
  follow<Start extends Located | undefined>(start: Start): Start {
    const seen = new Set<Json>();
    let current: Located | undefined = start;
    for (let next = referenceOf(current); next; next = referenceOf(current)) {
      const target = this.target(next);
      if ("code" in target) throw new Unimportable(target);
      if (seen.has(target.value))
        throw unimportable(next.at, `The reference ${next.value} leads back to itself.`, "Break the circle.");
      seen.add(target.value);
      current = target;
    }
    return current as Start;
  }

  /** How many references name this value, in the whole description. */
  usesOf(value: Json): number {
    if (!this.uses) {
      this.uses = new Map();
      for (const reference of [...this.references.values()].flat()) {
        const target = this.target(reference);
        if ("value" in target) this.uses.set(target.value, (this.uses.get(target.value) ?? 0) + 1);
      }
    }
    return this.uses.get(value) ?? 0;
  }

  private find(reference: Located<string>): Located | string {
    const file = fileOf(reference);
    const root = this.open(file ?? reference.at.file);
    if (typeof root === "string") return root;
    // An address may still be the `$id` of a schema in this file.
    if (ADDRESS.test(reference.value))
      return findTarget(root, reference.value, root.at) ?? "Nothing is fetched from a network or an absolute path.";
    const fragment = reference.value.replace(/^[^#]*#?/, "#");
    return findTarget(root, fragment, file ? root.at : reference.at) ?? `${root.at.file} has nothing there.`;
  }

  private open(file: string): Located | string {
    const opened = this.files.get(file) ?? this.read(file);
    this.files.set(file, opened);
    return opened;
  }

  private read(file: string): Located | string {
    const { sources, tree } = this;
    if (file !== this.file) {
      // Anything else, such as `.env`, must reach neither a contract nor a diagnostic.
      if (!/\.(ya?ml|json)$/i.test(file)) return "Only .yaml, .yml and .json files are read.";
      if (tree.isOutside(resolve(sources.root, file)) && sources.isOutside(file))
        return "The file is outside the description's folder and the project.";
      if (!sources.exists(file)) return `There is no file ${file}.`;
    }
    const { value, findings } = readLeniently(sources.open(file));
    this.findings.push(...findings);
    return value === undefined ? `${file} cannot be read.` : { value, at: placeIn(file) };
  }

  private referencesIn(file: string): Located<string>[] {
    const found: Located<string>[] = [];
    const at = placeIn(file);
    const visit = (value: Json | undefined, holdsFields: boolean): void => {
      if (typeof value !== "object" || value === null) return;
      if (isObject(value) && typeof value.$ref === "string") found.push({ value: value.$ref, at });
      for (const key in value) if (holdsFields || !UNUSED.test(key)) visit(childOf(value, key), key === "properties");
    };
    if (!this.references.has(file)) {
      const root = this.open(file);
      if (typeof root !== "string") visit(root.value, false);
      this.references.set(file, found);
    }
    return this.references.get(file) as Located<string>[];
  }
}

export function referenceOf(holder: Located | undefined): Located<string> | undefined {
  const reference = member(holder, "$ref");
  return typeof reference?.value === "string" ? (reference as Located<string>) : undefined;
}

/** Undefined for a reference that stays in its file, or is no relative path. */
function fileOf({ value, at }: Located<string>): string | undefined {
  const [address = ""] = value.split("#");
  if (address === "" || ADDRESS.test(address)) return undefined;
  return posix.join(posix.dirname(at.file), percentDecode(address).replaceAll("\\", "/"));
}
