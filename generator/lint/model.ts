import type { ObjectSchema, Origin, Schema } from "../../runtime/core/schema.js";
import type { Alternative } from "../../runtime/values/schema-tree.js";
import type { Config } from "../config/config.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import type { ListedTool } from "../import/tool-list.js";
import type { Contract } from "../ir/contract.js";
import type { Sources } from "../load/sources.js";
import type { Places } from "./places.js";

/** One set of tools to lint. */
export interface Target {
  set: ToolSet;
  /** The tool list, the project's folder of contracts, or `.` for contracts in no project. */
  source: string;
  /** From reading the files. */
  findings: Finding[];
  /** The tools that the user asked about. The set's others are there to be compared with. */
  asked: ReadonlySet<Tool>;
  /** Whether the user asked about a file. */
  selects(file: string): boolean;
  /** Whether every finding about a tool or a shared file is seen, so that one which is not is fixed. */
  covers(subject: string): boolean;
  /** From a place in a contract to the user's file. */
  locate(at: Origin): Origin;
  /** For a list, its tools by name. */
  listed?: ReadonlyMap<string, ListedTool>;
}

/** The tools that a model chooses among: those of one project, or of one list. */
export interface ToolSet {
  sources: Sources;
  config: Config;
  tools: Tool[];
  /** Of all tools, those too broken to lint included. */
  names: ReadonlySet<string>;
}

/** A contract, or the one that `toolc import` would make of a tool in a list. */
export interface Tool {
  name: string;
  /** Of its name, in lower case and the singular. */
  words: string[];
  contract: Contract;
  /** What import has to mend in a listed tool before it compiles. */
  mends?: Finding[];
  places: Places;
  /** Whether most of its text is English. */
  english: boolean;
  purpose: Prose;
  /** The purpose, then the other things that the model is told of the tool as a whole. */
  guidance: Prose[];
  /** The first word of its name that is a verb. */
  verb?: string;
  /** By its class or, where that is assumed, by its verb. */
  writes: boolean;
  /** Of its input, at every depth, parents first. */
  fields: Field[];
  outputs: Field[];
}

/** A text that the model reads. */
export interface Prose {
  text: string;
  /** The text if it is English, and otherwise nothing: what rules that read English look at. */
  english: string;
  at(): Origin;
}

/** A property of an object in an input or output. */
export interface Field {
  tool: Tool;
  name: string;
  words: string[];
  /** From the root, in the path grammar. */
  path: string;
  /** 1 for a field of the root. */
  depth: number;
  required: boolean;
  /** By its own `x-sensitive`, or that of something around it. */
  sensitive: boolean;
  schema: Schema;
  /** What it may be, apart from null. */
  forms: Alternative[];
  /** Its only form. */
  form?: Alternative;
  /** Its only form or, for a list, that of its items. */
  leaf?: Alternative;
  /** Whether `leaf` is an enum: as written, or at run time through `x-choices`. */
  enumerated: boolean;
  /** Its own or, failing that, its line in the description of the tool. */
  description: Prose;
  /** Whether its name and description can be judged by rules that read English. */
  readable: boolean;
  holder: ObjectSchema;
  /** The fields of `holder`, itself among them. */
  siblings: Field[];
  /** The same, by their names as `fold` writes them. */
  byName: ReadonlyMap<string, Field>;
  parent?: Field;
}

/** The only changes that `--fix` makes. Neither alters what a valid call means. */
export type Fix =
  | { set: "x-sensitive"; value: true; in: Origin }
  /** Puts prose, and the comment that cuts it short, in quotes. */
  | { quote: Origin };
