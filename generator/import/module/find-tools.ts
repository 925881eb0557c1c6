import { basename, dirname, parse } from "node:path";
import type { Access, Framework, Skipped } from "./inspection.js";

const MAX_DEPTH = 8;
const PROVIDER_TYPES = ["provider", "provider-defined", "hosted_tool"];
/** The Agents SDK's tools that run here, but by a provider's own protocol. */
const BUILT_IN_TYPES = ["computer", "shell", "apply_patch"];

type Value = Record<string, unknown>;

export interface FoundTool {
  name: string;
  framework: Framework;
  access: Access;
  tool: Value;
}

interface Sighting {
  access: Access;
  /** Whether an executor could find it there again, however a list is reordered. */
  isReachable: boolean;
}

/** The tools among a module's exports, and in the records, lists, toolkits and agents that it exports. */
export function findTools(exports: Value, path: string): { found: FoundTool[]; skipped: Skipped[] } {
  const sightings = new Map<Value, Sighting[]>();
  // Breadth first, so that each record is read once, by the shortest way to it.
  const holders = new Map<Value, Sighting>();
  const visit = (value: Value, sighting: Sighting): void => {
    if (Object(value) !== value) return;
    if (frameworkOf(value) || isProviders(value) || isFactory(value, sighting.access))
      sightings.set(value, [...(sightings.get(value) ?? []), sighting]);
    else if (!holders.has(value) && sighting.access.length < MAX_DEPTH) holders.set(value, sighting);
  };
  const names = Object.keys(exports).toSorted((a, b) => Number(a === "default") - Number(b === "default"));
  for (const name of names)
    ifReadable(() => visit(exports[name] as Value, { access: [name], isReachable: true }));
  for (const [holder, { access, isReachable }] of holders) {
    // Of an instance only `tools` is read: the rest may be a database client.
    for (const key of Array.isArray(holder) || isRecord(holder) ? Object.keys(holder) : ["tools"]) {
      ifReadable(() => {
        const member = holder[key] as Value;
        const step = Array.isArray(holder) ? typeof member.name === "string" && { named: member.name } : key;
        visit(member, { access: [...access, step || ""], isReachable: isReachable && step !== false });
      });
    }
  }

  const found: FoundTool[] = [];
  const skipped: Skipped[] = [];
  for (const [tool, seen] of sightings) {
    const framework = frameworkOf(tool);
    for (const { access, isReachable } of placesOf(seen, framework)) {
      const ownName = framework === "ai" || typeof tool.name !== "string" ? undefined : tool.name;
      const name = (typeof tool === "function" ? undefined : ownName) ?? nameAt(access, path);
      const reason = whyNot(tool, framework, isReachable);
      if (reason) skipped.push({ name, ...reason });
      else if (framework) found.push({ name, framework, access, tool });
    }
  }
  return { found, skipped };
}

function frameworkOf(value: Value): Framework | undefined {
  if (typeof value === "function") return undefined;
  if (typeof value.invoke === "function") {
    if (value.type === "function" && "parameters" in value) return "agents";
    return "lc_namespace" in value && "schema" in value && "name" in value ? "langchain" : undefined;
  }
  const schema: Value = Object(value.inputSchema);
  const hasSchema = "~standard" in schema || "jsonSchema" in schema || typeof schema === "function";
  const isExecutable = typeof value.execute === "function" && typeof value.description === "string";
  return hasSchema || isExecutable ? "ai" : undefined;
}

function isProviders(value: Value): boolean {
  const { type } = value;
  if (BUILT_IN_TYPES.includes(type as string)) return typeof value.needsApproval === "function";
  return PROVIDER_TYPES.includes(type as string) && ("args" in value || "providerData" in value);
}

/** Only calling it would tell, so this goes by whether its name or its code speaks of tools. */
function isFactory(value: unknown, access: Access): boolean {
  if (typeof value !== "function") return false;
  const isToolClass = ["lc_namespace", "_call"].every((key) => key in Object(value.prototype));
  return isToolClass || /tool/i.test(String(access.at(-1))) || /[tT]ool\w*\)?\(/.test(String(value));
}

function isRecord(value: Value): boolean {
  return [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** A getter or a proxy may throw, as for a client that has no key yet. */
function ifReadable(read: () => void): void {
  try {
    read();
  } catch {}
}

/**
 * One place for each name that a model knew a tool by. In the AI SDK that is its key in a record, which
 * therefore goes before the name of an export.
 */
function placesOf(seen: Sighting[], framework: Framework | undefined): Sighting[] {
  const reachable = seen.filter(({ isReachable }) => isReachable);
  const sorted = (reachable.length > 0 ? reachable : seen).toSorted(
    (a, b) => a.access.length - b.access.length,
  );
  const isKeyed = ({ access }: Sighting): boolean => access.filter((step) => step !== "default").length > 1;
  const keyed = framework === "ai" ? sorted.filter(isKeyed) : [];
  if (keyed.length > 0)
    return [...new Map(keyed.toReversed().map((one) => [JSON.stringify(one.access.at(-1)), one])).values()];
  return [sorted.find(({ access }) => access.at(-1) !== "default") ?? (sorted[0] as Sighting)];
}

/** A default export is named after its file, or its folder. */
function nameAt(access: Access, path: string): string {
  const step = access.findLast((step) => step !== "" && step !== "default");
  if (step !== undefined) return typeof step === "string" ? step : step.named;
  const { name } = parse(path);
  return name === "index" ? basename(dirname(path)) : name;
}

function whyNot(
  tool: Value,
  framework: Framework | undefined,
  isReachable: boolean,
): Omit<Skipped, "name"> | undefined {
  const skip = (kind: Skipped["kind"], message: string, remedy: string): Omit<Skipped, "name"> => ({
    kind,
    message,
    remedy,
  });
  if (isProviders(tool))
    return skip(
      "provider",
      "Its provider defines it.",
      "Send it beside toolc's tools, which leaves it unguarded.",
    );
  if (!framework) {
    const remedy = "If it makes tools, export what it returns from a module, and import that.";
    return skip("factory", "It is a function or a class, which toolc does not call.", remedy);
  }
  if (!isReachable)
    return skip("tool", "It is in a list, where it has no name.", "Export it by name, or in a record.");
  if (framework !== "ai") return undefined;
  if (typeof tool.execute !== "function")
    return skip("tool", "It has no `execute`.", "Give it one, or leave it to the code that answers it now.");
  if ("inputSchema" in tool && !("id" in tool)) return undefined;
  const remedy = "Make it with the `tool()` of a current AI SDK, LangChain or the OpenAI Agents SDK.";
  return skip("tool", "It has `execute`, but is not a tool of a framework that toolc knows.", remedy);
}
