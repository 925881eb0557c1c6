import { posix } from "node:path";
import { childOf, getOwn } from "../../runtime/core/json.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import { digest } from "../cache/digest.js";
import { BACKEND_NAME, serverOf } from "../config/backends.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { hasErrors, placeIn } from "../diagnostics/finding.js";
import { compareText } from "../diagnostics/locate.js";
import type { Contract } from "../ir/contract.js";
import { checkShape, type Shape } from "../load/check-shape.js";
import { choice, list, map, mapping, text } from "../load/shapes.js";
import type { Sources } from "../load/sources.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import type { ClassOptions } from "./idempotency.js";
import type { ImportRequest, SourceContext, ToolSource } from "./source.js";
import type { ListedTool } from "./tool-list.js";

// Contracts are edited after they are imported. This record tells the source's changes from those edits.

const DIGEST_LENGTH = 12;

/** How to read a source again. An MCP server has only `backend`, so that no secret of its command is kept here. */
export type Origin = Pick<ImportRequest, "file" | "backend" | "context"> & ClassOptions;

/** Digests of a tool's parts, as its source had them. `request` finds a contract that has been renamed. */
export interface Imprint {
  request?: string | undefined;
  text: string;
  input: string;
  output: string;
  effect: string;
}

export interface RecordedSource {
  from: Origin;
  /** The `serverOf` its backend, as the source gave it. */
  server?: string | undefined;
  /** By key, the tools that got a contract. */
  imported: Record<string, Imprint>;
  /** The keys of the other tools that it had. */
  others: string[];
}

const DIGEST = text("A digest.");
const RECORD_FORMAT: Shape = list(
  "The sources that contracts were imported from.",
  mapping("One source.", ["from", "imported", "others"], {
    from: mapping("How to read it again.", [], {
      file: text("Its file."),
      backend: { ...text("Its backend."), ...BACKEND_NAME },
      context: list("The fields that come from the context.", text("A field.")),
      writes: choice("The class of its writes.", ["repeatable"]),
    }),
    server: DIGEST,
    imported: map(
      "The tools that got a contract.",
      mapping("One tool.", ["text", "input", "output", "effect"], {
        request: text("Its method and path."),
        text: DIGEST,
        input: DIGEST,
        output: DIGEST,
        effect: DIGEST,
      }),
    ),
    others: list("Its other tools.", { type: "string" }),
  }),
);

export function recordFile(folder: string): string {
  return posix.join(folder, "_imports.json");
}

export function readRecord(
  sources: Sources,
  folder: string,
): { record: RecordedSource[]; findings: Finding[] } {
  const file = recordFile(folder);
  if (!sources.exists(file)) return { record: [], findings: [] };
  const { value, findings: syntax } = sources.open(file).parsed;
  const findings = [...syntax];
  const record = value === undefined ? [] : checkShape(RECORD_FORMAT, value, placeIn(file), findings);
  return { record: hasErrors(findings) ? [] : (record as RecordedSource[]), findings };
}

export function earlierBackends(record: readonly RecordedSource[]): SourceContext["earlier"] {
  return record.map(({ from: { backend, file }, server }) => ({ backend, file, server }));
}

/** A later import for the same backends is made as the earlier ones were, or it would give the model a hidden field. */
export function inheritedWay(
  record: readonly RecordedSource[],
  source: ToolSource,
  file: string | undefined,
  given: Origin,
): Pick<Origin, "context" | "writes"> {
  const earlier = record
    .map(({ from }) => from)
    .filter(
      (from) =>
        Object.hasOwn(source.backends ?? {}, from.backend ?? "") ||
        (from.backend && from.file && from.file === file),
    );
  const context = [...new Set([...earlier, given].flatMap((from) => from.context ?? []))];
  return {
    context: context.length > 0 ? context : undefined,
    writes: given.writes ?? earlier.at(-1)?.writes,
  };
}

export function printRecord(record: readonly RecordedSource[]): string {
  return `${JSON.stringify(record, null, 2)}\n`;
}

/** What the source knows a tool by: an MCP server's own name for it, or else the contract's. */
export function keyOf({ name, policy }: Contract): string {
  return policy.backend?.tool ?? name;
}

export function listedKeyOf({ name, keys }: ListedTool): string {
  return String(childOf(keys?.backend, "tool") ?? name.value);
}

export function imprintOf({ purpose, input, output, policy }: Contract): Imprint {
  const short = (...parts: unknown[]): string => digest(JSON.stringify(parts)).slice(0, DIGEST_LENGTH);
  const plain = (schema: SchemaDocument | undefined): unknown =>
    schema && withoutAnnotation(schema, "origin");
  return {
    request: policy.backend?.request,
    text: short(purpose),
    input: short(plain(input)),
    output: short(plain(output)),
    effect: short(policy.idempotency, policy.approval, { ...policy.backend, name: undefined }),
  };
}

/** The keys of one source's tools. An `mcp.json` offers those of several. */
export function offeredKeys(offered: readonly ListedTool[], { file, backend }: Origin): string[] {
  return offered
    .filter(({ keys }) => file !== undefined || childOf(keys?.backend, "name") === backend)
    .map(listedKeyOf);
}

/** The record after an import, where `contracts` are on the disk as their source gives them. Each backend is a source of its own. */
export function withImports(
  record: readonly RecordedSource[],
  way: Omit<Origin, "backend">,
  contracts: readonly Contract[],
  { tools: offered, backends = {} }: ToolSource,
): readonly RecordedSource[] {
  let updated = record;
  for (const backend of new Set(contracts.map(({ policy }) => policy.backend?.name))) {
    const own = contracts.filter(({ policy }) => policy.backend?.name === backend);
    const file = own[0]?.policy.backend?.tool === undefined ? way.file : undefined;
    const from = { ...way, file, backend };
    const settings = file === undefined ? undefined : getOwn(backends, backend ?? "");
    updated = withImport(
      updated,
      { from, server: settings && serverOf(settings) },
      own,
      offeredKeys(offered, from),
    );
  }
  return updated;
}

function withImport(
  record: readonly RecordedSource[],
  { from, server }: Pick<RecordedSource, "from" | "server">,
  contracts: readonly Contract[],
  offered: readonly string[],
): RecordedSource[] {
  const fresh = new Map(contracts.map((contract) => [keyOf(contract), imprintOf(contract)]));
  const isSameSource = (other: Origin): boolean => other.file === from.file && other.backend === from.backend;
  const isSameWay = (other: Origin): boolean =>
    isSameSource(other) && other.writes === from.writes && String(other.context) === String(from.context);
  const entries = record.some((entry) => isSameWay(entry.from))
    ? record
    : [...record, { from, imported: {}, others: [] }];
  return entries.flatMap((entry) => {
    if (!isSameSource(entry.from)) return entry;
    const kept = Object.entries(entry.imported).filter(([key]) => !fresh.has(key));
    const imported = new Map(
      [...kept, ...(isSameWay(entry.from) ? fresh : [])].sort(([a], [b]) => compareText(a, b)),
    );
    if (imported.size === 0) return [];
    return {
      from: entry.from,
      server,
      imported: Object.fromEntries(imported),
      others: offered.filter((key) => !imported.has(key)),
    };
  });
}
