import { isObject, type JsonObject } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, hasErrors, warning } from "../diagnostics/finding.js";
import type { Contract } from "../ir/contract.js";
import { readContract } from "../ir/read-contract.js";
import { ReferencedFiles } from "../load/references.js";
import { SourceFile } from "../load/source-file.js";
import { Sources } from "../load/sources.js";
import { type Converted, convertSchema } from "./convert-schema.js";
import { type ClassOptions, idempotencyOf } from "./idempotency.js";
import { metadataOf } from "./metadata.js";
import { printContract } from "./print-contract.js";
import { type Draft, dropped, repair, siteOf } from "./repair.js";
import type { ListedTool, Located } from "./tool-list.js";

export interface ImportedTool {
  /** Absent if the tool cannot be imported; `findings` says why. */
  result?: { source: SourceFile; draft: Draft; contract: Contract };
  findings: Finding[];
}

type Reason = Pick<Finding, "at" | "message" | "remedy">;

const ROOT_SHAPES = ["type_", "properties", "$ref", "allOf", "anyOf", "oneOf"];

/** The text of one tool's contract, which the loader has accepted. */
export function importTool(
  tool: ListedTool,
  file: string,
  header: string | undefined,
  options: ClassOptions,
): ImportedTool {
  return loadTool(tool, (contract) => new SourceFile(file, printContract(contract, header)), options);
}

/** One tool as a contract. `write` gives the file that the loader reads a draft from. */
export function loadTool(
  tool: ListedTool,
  write: (contract: JsonObject) => SourceFile,
  options: ClassOptions = {},
): ImportedTool {
  const refusal = tool.input && checkRoot(tool.input);
  if (refusal) return { findings: [notImported(tool, refusal)] };
  const input = tool.input && convertSchema(tool.input, "input");
  if (input && hasErrors(input.findings))
    return { findings: errorsOf(input.findings).map((fault) => notImported(tool, fault)) };
  const output = tool.output && convertSchema(tool.output, "output");
  const findings = [...(input?.findings ?? [])];
  const draft = draftOf(tool, idempotencyOf(tool, options), { input, output }, findings);

  let outputFaults = errorsOf(output?.findings ?? []);
  if (outputFaults.length === 0) findings.push(...(output?.findings ?? []));
  // Each round either ends or takes something out of the draft.
  for (;;) {
    if (outputFaults[0]) {
      delete draft.contract.output;
      findings.push(dropped("output", outputFaults[0]));
    }
    const source = write(draft.contract);
    const loaded = readContract(source, new ReferencedFiles(new Sources(".")));
    if (loaded.contract) return { result: { source, draft, contract: loaded.contract }, findings };
    const faults = errorsOf(loaded.findings);
    const mends = repair(draft, faults);
    findings.push(...mends);
    const relocate = ({ offset: _offset, ...fault }: Finding): Finding => ({
      ...fault,
      at: siteOf(draft, fault.at.pointer).at,
    });
    outputFaults =
      mends.length > 0 ? [] : faults.filter(({ at }) => at.pointer.startsWith("/output")).map(relocate);
    if (mends.length === 0 && outputFaults.length === 0)
      return { findings: faults.map((fault) => notImported(tool, relocate(fault))) };
  }
}

export function notImported({ name }: ListedTool, { at, message, remedy }: Reason): Finding {
  return error("not-imported", at, `${name.value} was not imported. ${message}`, remedy);
}

function errorsOf(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ severity }) => severity === "error");
}

function checkRoot({ value, at }: Located): Reason | undefined {
  const remedy = "Give it `type: object`, and list its arguments under `properties`.";
  const refuse = (problem: string): Reason => ({ at, message: `Its input schema ${problem}.`, remedy });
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
