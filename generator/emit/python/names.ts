import type { Finding } from "../../diagnostics/diagnostic.js";
import { error, placeIn } from "../../diagnostics/finding.js";
import type { Contract } from "../../ir/contract.js";
import { nameHash } from "../../lower/names.js";
import type { Ir, IrVersion } from "../emitter.js";

const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/));

const KEYWORDS = wordSet(
  `and as assert async await break class continue def del elif else except finally for from global if import in is
   lambda nonlocal not or pass raise return try while with yield`,
);

/** Members of Pydantic's models, the types that annotations name, and a name that linters refuse. */
const TAKEN_IN_MODELS =
  /^(model_(computed_fields|config|construct|copy|dump\w*|extra|fields\w*|json_schema|parametrized_name|post_init|rebuild|validate\w*)|construct|copy|from_orm|json|mro|register|parse_(file|obj|raw)|schema(_json)?|update_forward_refs|validate|bool|dict|float|int|list|str|tuple|l)$/;

/** The device names of Windows. */
const RESERVED_FILES = /^(con|prn|aux|nul|(com|lpt)\d)$/;
const MAX_MODULE_BYTES = 160;

/** Python compares names in NFKC. It may be older than this Node, so only scripts' letters, marks and digits stay. */
function wordsOf(text: string): string[] {
  const spaced = text
    .normalize("NFKC")
    .replace(/(?<=[\p{Ll}\p{Nd}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ")
    .toLowerCase()
    .normalize("NFKC");
  return spaced.match(/(?:(?=\p{XID_Continue})(?!\p{DI})[\p{L}\p{M}\p{Nd}])+/gu) ?? [];
}

function snakeCase(text: string, prefix: string): string {
  const name = wordsOf(text).join("_") || `${prefix}_${nameHash(text).toLowerCase()}`;
  if (KEYWORDS.has(name)) return `${name}_`;
  return /^\p{XID_Start}/u.test(name) ? name : `${prefix}_${name}`;
}

/** For the end of a class's name. */
export function pascalCase(text: string): string {
  return wordsOf(text)
    .map((word) => word.replace(/^./u, (first) => first.toUpperCase()))
    .join("")
    .normalize("NFKC");
}

/** A name for each of a model's fields. One that needs no change keeps its name, whatever the others are. */
export function attributesOf(fields: readonly string[]): string[] {
  const wanted = fields
    .map((field) => snakeCase(field, "field"))
    .map((name) => (TAKEN_IN_MODELS.test(name) ? `${name}_` : name));
  const taken = new Set(fields);
  return wanted.map((name, index) => (name === fields[index] ? name : claim(name, taken, "_")));
}

/** `wanted`, or else that with the first number that is free. */
export function claim(wanted: string, taken: Set<string>, separator = ""): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = wanted + separator + number;
  taken.add(name);
  return name;
}

export function moduleName(tool: string): string {
  const name = snakeCase(tool, "tool");
  if (Buffer.byteLength(name) > MAX_MODULE_BYTES)
    return `${[...name].slice(0, 32).join("")}_${nameHash(tool).toLowerCase()}`;
  return RESERVED_FILES.test(name) ? `${name}_` : name;
}

/** The newest contracts of one backend's tools, or of all, each with the name that Python knows it by. */
export function toolsIn(
  { tools }: Ir,
  backend?: string,
): { contract: Contract; name: string; module: string }[] {
  return tools.flatMap(({ versions }) => {
    const { contract } = versions.at(-1) as IrVersion;
    const binding = contract.policy.backend;
    if (backend !== undefined && binding?.name !== backend) return [];
    const name = (backend !== undefined && binding?.tool) || contract.name;
    return { contract, name, module: moduleName(name) };
  });
}

/** Reports tools that would be one module. */
export function checkModuleNames(ir: Ir, backend?: string): Finding[] {
  const owners = new Map<string, Contract>();
  return toolsIn(ir, backend).flatMap(({ contract, module }) => {
    const owner = owners.get(module);
    owners.set(module, contract);
    if (!owner) return [];
    const message = `"${contract.name}" and "${owner.name}" (${owner.file}) would both become the Python module ${module}.`;
    const remedy = backend === undefined ? "Rename one of them." : "Give one of them another `backend.tool`.";
    return error("identifier-collision", placeIn(contract.file, "name"), message, remedy);
  });
}
