import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { isObject, type Json, partAt, pointerKeys } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error, onKey, suggest } from "../diagnostics/finding.js";
import { checkEffect } from "./check-effect.js";
import { checkKeyword } from "./check-keyword.js";
import { checkPattern } from "./check-pattern.js";
import { type Holds, KEYWORDS } from "./keywords.js";
import type { Raw, Resource } from "./raw.js";

/** Gives a file's data, by its path from the project's root, or says why it may not be read. */
export type ReadFile = (file: string) => { value: Json } | { refused: string };

/** Reads raw JSON Schema: checks each keyword once, and follows `$ref`. */
export class Reader {
  readonly #read: ReadFile;
  readonly #findings: Finding[];
  readonly #raws = new Map<string, Raw>();
  readonly #resources = new Map<string, Resource>();
  readonly #identified = new Map<string, Resource>();
  readonly #root: Origin;

  constructor(root: Origin, read: ReadFile, findings: Finding[]) {
    this.#root = root;
    this.#read = read;
    this.#findings = findings;
  }

  root(): Raw {
    const value = this.#valueAt(this.#root);
    return this.#parse(value ?? null, this.#root, this.#resourceAt(this.#root));
  }

  /** The schema at a place that the root leads to, such as the `origin` of a node. */
  at(origin: Origin): Raw {
    this.root();
    const file = this.#resourceAt({ file: origin.file, pointer: "" });
    return this.#parse(this.#valueAt(origin) ?? true, origin, file);
  }

  /** The schemas, and all that they include through `$ref` and `allOf`, each once, outermost first. */
  parts(raws: readonly Raw[], known: readonly Raw[] = []): Raw[] {
    const parts = new Set(known);
    const pending = raws.toReversed();
    for (let raw = pending.pop(); raw; raw = pending.pop()) {
      if (parts.has(raw)) continue;
      parts.add(raw);
      if (raw.keywords.allOf) pending.push(...raw.keywords.allOf.toReversed());
      const target = this.follow(raw);
      if (target) pending.push(target);
    }
    return [...parts];
  }

  follow(raw: Raw): Raw | null {
    const { $ref } = raw.keywords;
    if ($ref === undefined) return null;
    if (raw.target !== undefined) return raw.target;
    raw.target = this.#resolve($ref, raw);
    for (let next = raw.target; next; next = next.target ?? null) {
      if (next !== raw) continue;
      raw.target = this.#refuse(
        raw,
        "It leads back to itself.",
        "Point it at a schema that says what the value is.",
      );
      break;
    }
    return raw.target;
  }

  #parse(value: Json, origin: Origin, outer: Resource): Raw {
    const key = keyOf(origin);
    const known = this.#raws.get(key);
    if (known) return known;
    const resource =
      isObject(value) && typeof value.$id === "string" ? this.#identify(value.$id, origin, outer) : outer;
    const raw: Raw = { id: this.#raws.size, origin, keywords: {}, resource };
    this.#raws.set(key, raw);
    if (value === false) raw.refusesAll = true;
    if (typeof value === "boolean") return raw;
    if (!isObject(value)) {
      const type = typeof value === "string" && /^\w+$/.test(value) ? value : "string";
      this.#findings.push(
        error("invalid-keyword", origin, "This must be a schema.", `Write a map, such as { type: ${type} }.`),
      );
      return raw;
    }
    if (typeof value.$anchor === "string") resource.anchors.set(value.$anchor, raw);
    for (const [name, held] of Object.entries(value)) {
      const at = below(origin, name);
      const fault = checkKeyword(name, held, at);
      const holds = KEYWORDS.get(name)?.holds;
      const finding = fault ?? checkEffect(name, value, at);
      if (finding) this.#findings.push(finding);
      if (holds && !fault)
        Object.assign(raw.keywords, { [name]: this.#parseHeld(name, holds, held, at, raw) });
    }
    return raw;
  }

  #parseHeld(name: string, holds: Holds, held: Json, at: Origin, parent: Raw): unknown {
    const parse = (value: Json, origin: Origin): Raw => this.#parse(value, origin, parent.resource);
    if (holds === "schema") return parse(held, at);
    if (holds === "schemas") return (held as Json[]).map((item, index) => parse(item, below(at, index)));
    if (holds !== "schema-map") return held;
    const schemas = new Map<string, Raw>();
    for (const [key, value] of Object.entries(held as Record<string, Json>)) {
      const origin = below(at, key);
      const check = name === "patternProperties" ? checkPattern : checkName;
      const fault = checkCharacters(key, origin) ?? check(key, origin);
      if (fault) this.#findings.push(onKey(fault));
      else schemas.set(key, parse(value, origin));
    }
    return schemas;
  }

  #identify(id: string, origin: Origin, outer: Resource): Resource {
    const uri = URL.parse(id, outer.uri)?.href.replace(/#.*/, "") ?? id;
    const resource = Object.assign(this.#resourceAt(origin), { uri });
    this.#identified.set(uri, resource);
    return resource;
  }

  #resourceAt(origin: Origin): Resource {
    const uri = `file:///${encodeURI(origin.file)}`;
    const resource = this.#resources.get(keyOf(origin)) ?? { origin, uri, anchors: new Map() };
    this.#resources.set(keyOf(origin), resource);
    return resource;
  }

  #valueAt({ file, pointer }: Origin): Json | undefined {
    const content = this.#read(file);
    return "value" in content ? partAt(content.value, pointerKeys(pointer)) : undefined;
  }

  #resolve(reference: string, from: Raw): Raw | null {
    const [address = "", ...rest] = reference.split("#");
    const fragment = percentDecode(rest.join("#"));
    const resource = address === "" ? from.resource : this.#resourceNamed(address, from);
    if (!resource) return null;
    const { file } = resource.origin;

    if (fragment !== "" && !fragment.startsWith("/")) {
      const whole = this.#valueAt(resource.origin);
      if (isObject(whole) && whole.$defs) this.#parse(whole, resource.origin, resource);
      const remedy = `A path inside a file starts with a slash: #/${fragment}.`;
      return (
        resource.anchors.get(fragment) ?? this.#refuse(from, `${file} has no $anchor of that name.`, remedy)
      );
    }

    // A contract's own sections are no keywords, so a pointer that starts with one is from the file's top.
    const section = /^\/(input|output)(?=\/|$)/.exec(fragment)?.[0];
    const inContract = section && this.#valueAt({ file, pointer: "/idempotency" }) !== undefined;
    const origin = { file, pointer: inContract ? fragment : resource.origin.pointer + fragment };
    const value = this.#valueAt(origin);
    if (value !== undefined) {
      return this.#parse(value, origin, inContract ? this.#resourceAt({ file, pointer: section }) : resource);
    }
    const parent = this.#valueAt({ file, pointer: origin.pointer.replace(/\/[^/]*$/, "") });
    const otherwise = "Check the path after #. Inside a contract it starts at the input or output schema.";
    const remedy = suggest(
      pointerKeys(fragment).at(-1) ?? "",
      isObject(parent) ? Object.keys(parent) : [],
      otherwise,
    );
    return this.#refuse(from, `${file} has nothing there.`, remedy);
  }

  #resourceNamed(address: string, from: Raw): Resource | null {
    const identified = this.#identified.get(URL.parse(address, from.resource.uri)?.href ?? address);
    if (identified) return identified;
    const remedy = "Refer to a file in the project by its path from this file, with forward slashes.";
    if (/^([a-z][a-z0-9+.-]*:|\/)/i.test(address)) {
      return this.#refuse(from, "toolc reads only files inside the project.", remedy);
    }
    const file = posix.join(posix.dirname(from.origin.file), percentDecode(address));
    const content = this.#read(file);
    return "refused" in content
      ? this.#refuse(from, content.refused, remedy)
      : this.#resourceAt({ file, pointer: "" });
  }

  #refuse(from: Raw, reason: string, remedy: string): null {
    const message = `The reference ${from.keywords.$ref} cannot be followed. ${reason}`;
    this.#findings.push(error("unresolved-reference", below(from.origin, "$ref"), message, remedy));
    return null;
  }
}

function keyOf({ file, pointer }: Origin): string {
  return `${file}#${pointer}`;
}

/** ajv puts each key into a URI, which cannot hold half of a character. */
function checkCharacters(key: string, at: Origin): Finding | undefined {
  if (key.isWellFormed()) return undefined;
  const message = `${JSON.stringify(key)} holds half of a surrogate pair.`;
  return error("invalid-keyword", at, message, "Write the whole character, or remove this half.");
}

function checkName(name: string, at: Origin): Finding | undefined {
  if (name !== "__proto__") return undefined;
  return error(
    "invalid-keyword",
    at,
    "JavaScript gives the name __proto__ a meaning of its own.",
    "Choose another name.",
  );
}
