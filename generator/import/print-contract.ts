import { COLLECTION_STYLE, type Document, dump, type Node, VISIT_SKIP, visit } from "js-yaml";
import type { JsonObject } from "../../runtime/core/json.js";

const LINE_WIDTH = 110;

/** The keys of a contract that stand together. Its `x-` keys come last. */
const PARAGRAPHS = [
  ["name", "version", "title", "purpose", "tags", "owner", "deprecated"],
  ["idempotency", "approval", "timeout", "annotations", "defer", "providerOptions"],
  ["backend"],
  ["definition", "input", "output", "result", "attachments"],
  ["errors"],
  ["examples"],
];
/** Their members are fields, which read best one to a line. */
const ONE_A_LINE = new Set([
  "properties",
  "patternProperties",
  "$defs",
  "anyOf",
  "oneOf",
  "allOf",
  "examples",
]);

/** YAML that reads the same under versions 1.1 and 1.2. `header` is a comment for the first line. */
export function printContract(contract: JsonObject, header: string | undefined): string {
  const printKey = (key: string): string => (contract[key] === undefined ? "" : printYaml({ [key]: contract[key] }));
  const extensions = Object.keys(contract).filter((key) => key.startsWith("x-"));
  const paragraphs = [...PARAGRAPHS, extensions].map((keys) => keys.map(printKey).join("")).filter(Boolean);
  return (header ? `# ${header}\n` : "") + paragraphs.join("\n");
}

export function printYaml(mapping: JsonObject): string {
  const options = { lineWidth: LINE_WIDTH, noRefs: true, quoteStyle: "double", transform: useFlowStyle } as const;
  return dump(mapping, options).replace(/^\.\.\.\n$/m, "");
}

/** Puts on one line what is flat and fits there. */
function useFlowStyle(documents: Document[]): void {
  const room = new Map<Node, number>();
  visit(documents, (node, { depth }) => {
    const indent = 2 * depth;
    if (node.kind !== "mapping" && node.kind !== "sequence") return undefined;
    if (flowWidth(node, 2) <= (room.get(node) ?? 0)) {
      node.style = COLLECTION_STYLE.FLOW;
      return VISIT_SKIP;
    }
    if (node.kind === "sequence") for (const item of node.items) room.set(item, LINE_WIDTH - indent - 2);
    else {
      for (const { key, value } of node.items) {
        const name = key.kind === "scalar" ? key.value : "";
        const isFields = ONE_A_LINE.has(name) && holdsMappings(value);
        if (!isFields) room.set(value, LINE_WIDTH - indent - name.length - 2);
      }
    }
    return undefined;
  });
}

function holdsMappings(node: Node): boolean {
  if (node.kind === "mapping") return node.items.some(({ value }) => value.kind === "mapping");
  return node.kind === "sequence" && node.items.some(({ kind }) => kind === "mapping");
}

/** Infinite for what has line breaks, or more levels than this. */
function flowWidth(node: Node, levels: number): number {
  if (node.kind === "scalar")
    return node.value.includes("\n")
      ? Infinity
      : node.value.length + (/[^\w .()/-]/.test(node.value) ? 2 : 0);
  if (node.kind === "alias" || levels === 0) return Infinity;
  const parts = node.kind === "mapping" ? node.items.flatMap(({ key, value }) => [key, value]) : node.items;
  return parts.reduce((width, part) => width + flowWidth(part, levels - 1) + 2, 2);
}
