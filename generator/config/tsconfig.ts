import { dirname, join, resolve } from "node:path";
import { createFilesMatcher, type FileMatcher, parseTsconfig, type TsConfigResult } from "get-tsconfig";
import {
  findNodeAtLocation,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import type { Sources } from "../load/sources.js";
import { excessOf } from "./json-size.js";

type Tsconfig = TsConfigResult & { includes: FileMatcher };

const OR_OVERRULE = "or set `importExtension` in toolc.yaml, and toolc does without it.";
const READ_CALL = /^readFileSync:(.*):utf8$/s;

/** The cache of get-tsconfig. It answers for a file that `checkFile` will refuse for its size, which is thus never parsed. */
class FileCalls extends Map<string, string> {
  constructor(private readonly sources: Sources) {
    super();
  }

  override get(call: string): string | undefined {
    const [, path] = READ_CALL.exec(call) ?? [];
    const source = path === undefined ? undefined : this.sources.open(this.sources.nameOf(path));
    if (source && (source.failure || excessOf(source.text))) this.set(call, "{}");
    return super.get(call);
  }
}

/**
 * The settings that hold for a source file: those of `file`, or of the first project among its `references`
 * that includes the source. Paths are relative to the project's root.
 */
export function tsconfigFor(
  sources: Sources,
  file: string,
  source: string,
  findings: Finding[],
): TsConfigResult | undefined {
  const files = new Set([file]);
  const projects: TsConfigResult[] = [];
  for (const next of files) {
    const project = readTsconfig(sources, next, findings);
    if (!project) return undefined;
    if (project.includes(resolve(sources.root, source))) return project;
    projects.push(project);
    for (const { path } of project.config.references ?? []) {
      const target = resolve(dirname(project.path), path);
      const referenced = sources.nameOf(target.endsWith(".json") ? target : join(target, "tsconfig.json"));
      if (sources.exists(referenced)) files.add(referenced);
    }
  }
  // A file that no project includes is compiled when one imports it. A solution file compiles nothing.
  return projects.find(({ config }) => config.files?.length !== 0 || config.include?.length) ?? projects[0];
}

function readTsconfig(sources: Sources, file: string, findings: Finding[]): Tsconfig | undefined {
  const path = resolve(sources.root, file);
  const calls = new FileCalls(sources);
  let project: Tsconfig | undefined;
  let failure = "";
  try {
    const config = parseTsconfig(path, calls);
    project = { path, config, includes: createFilesMatcher({ path, config }, true) };
  } catch (thrown) {
    failure = (thrown as Error).message;
  }

  // get-tsconfig passes over bad syntax, and only the keys of its cache tell which files it looked at.
  const given = (pattern: RegExp): string[] =>
    [...calls.keys()].flatMap((call) => pattern.exec(call)?.[1] ?? []).map((found) => sources.nameOf(found));
  for (const sought of given(/^existsSync:(.*?):?$/s)) sources.exists(sought);
  const read = [...new Set([file, ...given(READ_CALL)])];
  const faults = read.flatMap((one) => checkFile(sources, one));
  if (faults.length === 0 && !project) {
    // Its error has no place. A missing base is named in it; a circle closes in the last file that was read.
    const links = read.flatMap((one) =>
      basesIn(sources, one).map(({ value, offset }) => ({ one, value, offset })),
    );
    const { one = file, offset = 0 } =
      links.find(({ value }) => failure.includes(`'${value}'`)) ?? links.at(-1) ?? {};
    const remedy = `Correct it or install what it extends, ${OR_OVERRULE}`;
    faults.push({
      ...error("invalid-tsconfig", placeIn(one), `This cannot be followed: ${failure}`, remedy),
      offset,
    });
  }
  findings.push(...faults);
  return faults.length === 0 ? project : undefined;
}

function basesIn(sources: Sources, file: string): Node[] {
  const tree = parseTree(sources.open(file).text);
  const node = tree && findNodeAtLocation(tree, ["extends"]);
  return node?.children ?? (node ? [node] : []);
}

/** The type of each key that is followed. */
const EXPECTED: [path: string, types: string[]][] = [
  ["", ["object"]],
  ["extends", ["string", "array"]],
  ["compilerOptions", ["object"]],
  ["compilerOptions.module", ["string"]],
  ["compilerOptions.moduleResolution", ["string"]],
  ["references", ["array"]],
  ["files", ["array"]],
  ["include", ["array"]],
  ["exclude", ["array"]],
];

/** Loose enough for later versions of the same kinds. A misspelt value must not pass for a bundler's. */
const KNOWN_VALUES = {
  module: /^(none|commonjs|amd|umd|system|preserve|(es|node)(\d+|next))$/i,
  moduleResolution: /^(classic|bundler|node(\d*|next))$/i,
};

function checkFile(sources: Sources, file: string): Finding[] {
  const { text, failure } = sources.open(file);
  if (failure) return [failure];
  const fault = (message: string, offset: number): Finding[] => [
    { ...error("invalid-tsconfig", placeIn(file), message, `Correct it, ${OR_OVERRULE}`), offset },
  ];
  const excess = excessOf(text);
  if (excess) return fault(excess.message, excess.offset);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const reason = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    return fault(`This is not JSON with comments: ${reason}.`, first.offset);
  }
  if (!tree) return [];
  for (const [path, types] of EXPECTED) {
    const node = findNodeAtLocation(tree, path ? path.split(".") : []);
    if (node && node.type !== "null" && !types.includes(node.type))
      return fault(
        `${path ? `\`${path}\`` : "This file"} must be of type ${types.join(" or ")}.`,
        node.offset,
      );
  }
  for (const [key, known] of Object.entries(KNOWN_VALUES)) {
    const node = findNodeAtLocation(tree, ["compilerOptions", key]);
    if (node?.type === "string" && !known.test(node.value))
      return fault(`${JSON.stringify(node.value)} is not a value of \`${key}\`.`, node.offset);
  }
  const pathless = findNodeAtLocation(tree, ["references"])?.children?.find(
    (reference) => findNodeAtLocation(reference, ["path"])?.type !== "string",
  );
  return pathless ? fault("A reference must have a `path`.", pathless.offset) : [];
}
