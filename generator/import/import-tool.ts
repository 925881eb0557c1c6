import { isObject, type JsonObject } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, hasErrors, warning } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import { readContract } from "../ir/read-contract.js";
import { ReferencedFiles } from "../load/references.js";
import type { SourceFile } from "../load/source-file.js";
import { Sources } from "../load/sources.js";
import { bindContext } from "./context-fields.js";
import { type Converted, convertSchema } from "./convert-schema.js";
import { type ClassOptions, idempotencyOf } from "./idempotency.js";
import { metadataOf } from "./metadata.js";
import { type Draft, dropped, repair, siteOf } from "./repair.js";
import type { ImportRequest } from "./source.js";
import type { ListedTool, Located } from "./tool-list.js";

export interface ImportedTool {
  /** Absent if the tool cannot be imported; `findings` says why. */
  result?: { source: SourceFile; draft: Draft; contract: Contract };
  findings: Finding[];
}

type Write = (contract: JsonObject) => SourceFile | WrittenDraft;
type Reason = Pick<Finding, "at" | "message" | "remedy">;

const ROOT_SHAPES = ["type_", "properties", "$ref", "allOf", "anyOf", "oneOf"];

export interface ToolOptions extends ClassOptions, Pick<ImportRequest, "context"> {}

/** A draft as the loader reads it. */
export interface WrittenDraft {
  source: SourceFile;
  /** The other files that it refers to. */
  referenced?: ReferencedFiles;
  /** Where in the draft a place in any of those files is. */
  pointerOf?(place: Origin): string;
}

/** One tool as a contract that the loader has accepted. `write` gives the files that it reads a draft from. */
export function loadTool(listed: ListedTool, write: Write, options: ToolOptions = {}): ImportedTool {
  const completed = listed.complete?.() ?? { tool: listed, findings: [] };
  if (!completed.tool) return { findings: completed.findings.map((fault) => notImported(listed, fault)) };
  const restate = (findings: readonly Finding[]): Finding[] =>
    findings.flatMap((finding) => (completed.restate ? (completed.restate(finding) ?? []) : finding));
  const { result, findings } = loadWhole(completed.tool, write, options, completed.resend);
  if (result) return { result, findings: [...completed.findings, ...restate(findings)] };
  return { findings: restate(findings).map((fault) => notImported(listed, fault)) };
}

/** Without a result, the findings are the reasons. */
function loadWhole(tool: ListedTool, write: Write, options: ToolOptions, resend = false): ImportedTool {
  const refusal = tool.input && checkRoot(tool.input);
  if (refusal) return { findings: [refusal] };
  const input = tool.input && convertSchema(tool.input, "input");
  if (input && hasErrors(input.findings)) return { findings: errorsOf(input.findings) };
  const output = tool.output && convertSchema(tool.output, "output");
  const findings = [...(input?.findings ?? [])];
  const draft = draftOf(tool, idempotencyOf(tool, options), { input, output }, findings);
  if (resend && draft.contract.idempotency === "non_idempotent_write")
    draft.contract.idempotency = { class: "non_idempotent_write", resend };
  const unbound = bindContext(draft.contract, options.context ?? [], tool.name.at);
  if (unbound) return { findings: [unbound] };

  let outputFaults = errorsOf(output?.findings ?? []);
  if (outputFaults.length === 0) findings.push(...(output?.findings ?? []));
  // Each round either ends or takes something out of the draft.
  for (;;) {
    if (outputFaults[0]) {
      delete draft.contract.output;
      findings.push(dropped("output", outputFaults[0]));
    }
    const written = tryWriting(write, draft.contract);
    if (!written)
      return {
        findings: [
          error("not-imported", tool.name.at, "It has a text that is too long to write.", "Shorten it."),
        ],
      };
    const {
      source,
      referenced = new ReferencedFiles(new Sources(".")),
      pointerOf,
    }: WrittenDraft = "source" in written ? written : { source: written };
    const loaded = readContract(source, referenced);
    if (loaded.contract) return { result: { source, draft, contract: loaded.contract }, findings };
    const faults = errorsOf(loaded.findings).map((fault) =>
      pointerOf ? { ...fault, at: { file: source.file, pointer: pointerOf(fault.at) } } : fault,
    );
    const mends = repair(draft, faults);
    findings.push(...mends);
    const relocate = ({ offset: _offset, ...fault }: Finding): Finding => ({
      ...fault,
      at: siteOf(draft, fault.at.pointer).at,
    });
    outputFaults =
      mends.length > 0 ? [] : faults.filter(({ at }) => at.pointer.startsWith("/output")).map(relocate);
    if (mends.length === 0 && outputFaults.length === 0) return { findings: faults.map(relocate) };
  }
}

/** Undefined where a text of megabytes overflows the patterns of the YAML printer. */
function tryWriting(write: Write, contract: JsonObject): ReturnType<Write> | undefined {
  try {
    return write(contract);
  } catch (thrown) {
    if (thrown instanceof RangeError) return undefined;
    throw thrown;
  }
}

export function notImported({ name }: ListedTool, { at, message, remedy }: Reason): Finding {
  return error("not-imported", at, `${name.value} was not imported. ${message}`, remedy);
}

function errorsOf(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ severity }) => severity === "error");
}

function checkRoot({ value, at }: Located): Finding | undefined {
  const remedy = "Give it `type: object`, and list its arguments under `properties`.";
  const refuse = (problem: string): Finding =>
    error("not-imported", at, `Its input schema ${problem}.`, remedy);
  if (!isObject(value))
    return refuse(
      `is ${Array.isArray(value) ? "a list" : `a ${typeof value}`}, not a JSON Schema of an object`,
    );
  if (!isObject(value.type) && (value.type ?? null) !== null) return undefined;
  if (ROOT_SHAPES.some((name) => name in value) && !isObject(value.type)) return undefined;
  const members = Object.values(value);
  if (members.length === 0) return refuse("is empty: it lacks `type: object`");
  return refuse(
    `lacks \`type: object\`, and looks like ${members.every(isObject) ? "a bare map of properties" : "sample arguments"}`,
  );
}

function draftOf(
  tool: ListedTool,
  idempotency: ReturnType<typeof idempotencyOf>,
  { input, output }: { input?: Converted; output?: Converted },
  findings: Finding[],
): Draft {
  const entry = { ...tool.name.at, pointer: tool.name.at.pointer.replace(/\/name$/, "") };
  const contract: JsonObject = {
    name: tool.name.value,
    version: 1,
    purpose: purposeOf(tool, findings),
    idempotency,
    ...metadataOf(tool, typeof idempotency === "string" ? idempotency : idempotency.class),
    input: input?.schema ?? { type: "object" },
    ...(output && { output: output.schema }),
    ...structuredClone(tool.keys),
  };
  if (Array.isArray(tool.examples?.value) && tool.examples.value.length > 0) {
    contract.examples = tool.examples.value.map((value) => ({ input: value }));
  }
  const originOf = (holder: JsonObject): Origin | undefined =>
    holder === contract ? entry : (input?.origins.get(holder) ?? output?.origins.get(holder));
  return { contract, originOf };
}

function purposeOf({ name, description, title }: ListedTool, findings: Finding[]): string {
  const [described, titled] = [description, title].map((text) =>
    typeof text?.value === "string" ? text.value.trim() : "",
  );
  if (described) return described;
  const message = `${name.value} has no description, so its ${titled ? "title" : "name"} stands in as its purpose.`;
  findings.push(warning("missing-description", name.at, message, "Write a `purpose` in the contract."));
  return titled || name.value;
}
