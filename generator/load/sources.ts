import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import type { Finding, Position } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import type { Locator } from "../diagnostics/locate.js";
import { MAX_FILE_MEGABYTES } from "./limits.js";
import { SourceFile } from "./source-file.js";

const decoder = new TextDecoder();

/** The files of one build, each read once. Paths are relative to the project's root, with `/` separators. */
export class Sources implements Locator {
  readonly root: string;
  private readonly opened = new Map<string, SourceFile>();
  private readonly sought = new Set<string>();
  private realRoot?: string;

  constructor(
    root: string,
    /** Text that stands in for the disk's. */
    readonly overlay: ReadonlyMap<string, string> = new Map(),
  ) {
    this.root = resolve(root);
  }

  /** Every file that the build depends on, those that it looked for in vain included. */
  filesRead(): string[] {
    return [...new Set([...this.opened.keys(), ...this.sought])].sort();
  }

  exists(file: string): boolean {
    this.sought.add(file);
    return this.overlay.has(file) || existsSync(resolve(this.root, file));
  }

  /** Whether a path leads out of the project, as written or through a link. */
  isOutside(file: string): boolean {
    const path = resolve(this.root, file);
    if (leaves(this.root, path)) return true;
    if (this.overlay.has(file) || !existsSync(path)) return false;
    this.realRoot ??= realpathSync.native(this.root);
    return leaves(this.realRoot, realpathSync.native(path));
  }

  /** The project's own name for a path that is absolute or relative to its root. */
  nameOf(path: string): string {
    return relative(this.root, resolve(this.root, path)).split(sep).join("/");
  }

  open(file: string): SourceFile {
    const source = this.opened.get(file) ?? this.read(file);
    this.opened.set(file, source);
    return source;
  }

  /** Gives a name to text that is in no file, so that findings can point into it. */
  add(name: string, text: string): SourceFile {
    const source = new SourceFile(name, text);
    this.opened.set(name, source);
    return source;
  }

  positionOf(finding: Pick<Finding, "at" | "onKey" | "offset">): Position {
    return this.open(finding.at.file).positionOf(finding);
  }

  private read(file: string): SourceFile {
    const given = this.overlay.get(file);
    if (given !== undefined) return new SourceFile(file, given);
    const refuse = (code: string, message: string, remedy: string): SourceFile =>
      new SourceFile(file, "", error(code, placeIn(file), message, remedy));
    try {
      const path = resolve(this.root, file);
      const stats = statSync(path);
      if (!stats.isFile())
        return refuse("unreadable-file", "This is not an ordinary file.", "Name a YAML or JSON file.");
      if (stats.size > MAX_FILE_MEGABYTES * 2 ** 20) {
        return refuse("file-too-large", `This file is larger than ${MAX_FILE_MEGABYTES} MB.`, "Split it.");
      }
      const bytes = readFileSync(path);
      const text = decoder.decode(bytes);
      if (isUtf8(bytes) && !text.includes("\0")) return new SourceFile(file, text);
      const finding = error(
        "not-utf-8",
        placeIn(file),
        "This file is not UTF-8 text.",
        "Save it with the encoding UTF-8.",
      );
      return new SourceFile(file, text, { ...finding, offset: Math.max(0, text.indexOf("\ufffd")) });
    } catch (thrown) {
      return new SourceFile(file, "", unreadable(file, thrown));
    }
  }
}

export function unreadable(file: string, thrown: unknown): Finding {
  const reason = (thrown as Error).message.replace(/^\w+: |, \w+( '.*)?$/gs, "");
  return error(
    "unreadable-file",
    placeIn(file),
    `This cannot be read: ${reason}.`,
    "Check the path and its permissions.",
  );
}

function leaves(root: string, path: string): boolean {
  const way = relative(root, path);
  return way === ".." || way.startsWith(`..${sep}`) || isAbsolute(way);
}
