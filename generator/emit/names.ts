import type { Finding } from "../diagnostics/diagnostic.js";
import { error } from "../diagnostics/finding.js";
import { foldCase } from "../ir/check-versions.js";
import { newestOf, type ToolContracts } from "../ir/contract.js";
import { nameHash } from "../lower/names.js";

/** What a tool is called in code and on disk. Each depends on the tool's own name alone. */
export interface ToolNames {
  /** Starts the name of each of its types. */
  type: string;
  /** Names its executor. */
  variable: string;
  /** Its files' name, without the extension. */
  stem: string;
}

const RESERVED_WORDS = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval executors
   export exports extends false finally for function globalThis if implements import in instanceof interface let
   new null package private protected public require return static super switch this throw true try typeof
   undefined var void while with yield`.split(/\s+/),
);

/** Files of toolc's own beside the executors, and the device names of Windows. */
const RESERVED_STEMS = /^(index|context|con|prn|aux|nul|(com|lpt)\d)$/i;

/** Well inside the 255 bytes that disks allow a name. */
const MAX_STEM_BYTES = 160;

/** Letters, digits and their marks. Invisible ones are left out, and punctuation that only newer Nodes allow. */
const WORD = /(?:(?![\p{P}\p{Default_Ignorable_Code_Point}])\p{ID_Continue})+/gu;

/** Any text as an identifier in Pascal case, with no `_` but before a leading digit. */
export function identifier(text: string): string {
  const words = text.normalize("NFC").match(WORD) ?? ["Tool", nameHash(text)];
  const joined = words.map((word) => word.replace(/^./u, (first) => first.toUpperCase())).join("");
  return /^\p{ID_Start}/u.test(joined) ? joined : `_${joined}`;
}

export function namesOf(toolName: string): ToolNames {
  const type = identifier(toolName);
  const variable = type.replace(/^./u, (first) => first.toLowerCase());
  return { type, variable: RESERVED_WORDS.has(variable) ? `${variable}_` : variable, stem: stemOf(toolName) };
}

function stemOf(toolName: string): string {
  // No dots: `a.d.ts` and `a.test.ts` would mean something else.
  const stem = toolName
    .normalize("NFC")
    .replace(/[^\w-]/gu, (character) => (character.match(WORD) ? character : "_"));
  if (Buffer.byteLength(stem) > MAX_STEM_BYTES || !/[^_]/.test(stem)) {
    return `${[...stem].slice(0, 32).join("")}_${nameHash(toolName)}`;
  }
  return RESERVED_STEMS.test(stem) ? `${stem}_` : stem;
}

/** Reports tools whose names would be one name in code, or on a disk that ignores letter case. */
export function checkNames(tools: ToolContracts[]): Finding[] {
  const owners = new Map<string, ToolContracts>();
  return tools.flatMap((tool) => {
    const { type, variable, stem } = namesOf(tool.name);
    const claims = [`the type ${type}Input`, `the variable ${variable}`, `the file ${foldCase(stem)}.ts`];
    const claim = claims.find((candidate) => owners.has(candidate));
    const owner = owners.get(claim ?? "");
    if (owner === undefined) {
      for (const free of claims) owners.set(free, tool);
      return [];
    }
    const { file } = newestOf(tool);
    return error(
      "identifier-collision",
      { file, pointer: "/name" },
      `"${tool.name}" (${file}) and "${owner.name}" (${newestOf(owner).file}) would both become ${claim}.`,
      "Rename one of them, so that they differ by more than separators or letter case.",
    );
  });
}
