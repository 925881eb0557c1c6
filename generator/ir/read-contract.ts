import { posix } from "node:path";
import type { Example } from "../../runtime/core/contract.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { checkShape } from "../load/check-shape.js";
import { CONTRACT_FORMAT, type WrittenContract } from "../load/contract-format.js";
import type { ReferencedFiles } from "../load/references.js";
import type { SourceFile } from "../load/source-file.js";
import { checkValue } from "../schema/check-values.js";
import type { Contract } from "./contract.js";
import { readChanges } from "./read-changes.js";
import { readMetadata } from "./read-metadata.js";
import { readPolicy } from "./read-policy.js";
import { readSchema } from "./read-schema.js";
import { type Mention, present, Reading } from "./reading.js";
import { checkSpellings, type Schemas } from "./spellings.js";

/** All that one file yields. Plain data that depends only on the text of `file` and of `references`. */
export interface ContractFile {
  file: string;
  /** The files that `$ref` led to, missing ones included. */
  references: string[];
  /** For a file too broken to say, a guess: it keeps the tool from being reported as missing too. */
  name: string;
  formerly?: string[];
  /** Absent unless both it and the name are certain. */
  version?: number;
  /** Absent if there are errors. */
  contract?: Contract;
  mentions: Mention[];
  findings: Finding[];
}

export function readContract(source: SourceFile, referenced: ReferencedFiles): ContractFile {
  const { file, parsed } = source;
  const reading = new Reading(source);
  const { findings, mentions } = reading;
  findings.push(...parsed.findings);
  const checked =
    parsed.value === undefined
      ? undefined
      : checkShape(CONTRACT_FORMAT, parsed.value, reading.at([]), findings);
  const written = (checked ?? {}) as WrittenContract;
  const version = readVersion(written, reading);
  const input = readSchema("input", reading, referenced);
  const output = readSchema("output", reading, referenced);
  findings.push(...checkSpellings(source, { input, output }));

  const notFor = present(written.notFor).map(([index, item]) => {
    if (typeof item === "string") return { case: item };
    if (item.use) reading.mention("use", item.use, ["notFor", index, "use"]);
    return item;
  });
  const policy = readPolicy(written, input, reading);
  const metadata = readMetadata(written, policy?.idempotency.class, reading);
  const examples = readExamples(written, { input, output }, reading);
  const changes = readChanges(written, reading);

  const { name, purpose, doesNotReturn, defer, providerOptions } = written;
  const formerly = present(written.formerly).map(([, former]) => former);
  const result = {
    file,
    references: [...reading.references].sort(),
    name: name ?? guessName(source),
    ...(formerly.length > 0 && { formerly }),
    mentions,
    findings,
  };
  if (!name || !version) return result;
  if (hasErrors(findings) || !purpose || !policy || !input) return { ...result, version };
  const useWhen = (written.useWhen ?? []) as string[];
  const description = { purpose, useWhen, notFor, ...(doesNotReturn && { doesNotReturn }) };
  const contract = {
    file,
    name,
    ...(formerly.length > 0 && { formerly }),
    version,
    ...description,
    ...(metadata && { metadata }),
    ...(defer && { defer }),
    ...(written.definition?.maxBytes && { maxDefinitionBytes: written.definition.maxBytes }),
    ...(providerOptions && { providerOptions }),
    policy,
    input,
    ...(output && { output }),
    examples,
    changes,
  };
  return { ...result, version, contract };
}

function readVersion({ version }: WrittenContract, reading: Reading): number | undefined {
  const text = reading.source.parsed.respelled.get("/version");
  if (text === undefined) return version;
  // The format's own check sees `2.10` as 2.1, and `2.0` as a whole number.
  const other = reading.findings.findIndex(({ at }) => at.pointer === "/version");
  if (other >= 0) reading.findings.splice(other, 1);
  const message = `\`version\` must be a whole number from 1 up, but is ${text}.`;
  reading.error(
    "invalid-value",
    ["version"],
    message,
    "Versions are whole numbers: 1, 2, 3 and so on, with no gaps.",
  );
  return undefined;
}

function readExamples({ examples }: WrittenContract, schemas: Schemas, reading: Reading): Example[] {
  return present(examples).map(([index, example]) => {
    for (const role of ["input", "output"] as const) {
      const [document, value] = [schemas[role], example[role]];
      if (!document || value === undefined) continue;
      reading.findings.push(...checkValue(document, value, reading.at(["examples", index, role]), "example"));
    }
    return example;
  });
}

function guessName({ file, text }: SourceFile): string {
  const written = /^["']?name["']?: *["']?([^\s"'#]+)/m.exec(text)?.[1];
  const { dir, name } = posix.parse(file);
  return written ?? (/^v\d+$/.test(name) ? posix.basename(dir) : name);
}
