// What the process that runs the user's module tells the importer. It is plain data.
import type { Json, JsonObject } from "../../../runtime/core/json.js";

export type Framework = "ai" | "langchain" | "agents";

/** The way to a tool: an export's name, then keys of records and names in lists. */
export type Access = [exported: string, ...steps: (string | { named: string })[]];

/** Something that a tool had, and its contract and executor do not. */
export interface Loss {
  /** Follows the tool's name. */
  message: string;
  remedy: string;
}

export interface InspectedTool {
  name: string;
  framework: Framework;
  access: Access;
  /** As an entry of a tool list, less its name. */
  entry: JsonObject;
  /** Further keys of its contract. */
  keys: JsonObject;
  losses: Loss[];
  /** The packages that its wrapper is given, by the name that it takes them under. */
  packages?: Record<string, string>;
}

export type Description = Omit<InspectedTool, "name" | "framework" | "access">;

/** What looks like a tool or makes one, and gets no contract. */
export interface Skipped extends Loss {
  name: string;
  /** `provider` needs no contract, and `factory` is a guess. */
  kind: "provider" | "factory" | "tool";
}

export type Inspection =
  { tools: InspectedTool[]; skipped: Skipped[] } | { failure: { message: string; stack: string } };

/** Imports a package as the user's module would. */
export type LoadPackage = <Exports>(specifier: string) => Promise<Exports>;

export interface DescribedSchema {
  schema: Json;
  losses: Loss[];
}
