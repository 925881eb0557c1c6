// `toolc/lint`: what a team's own rules are written with, as toolc's are.
export type { Field, Prose, Tool, ToolSet } from "./model.js";
export type { Fault, Hit, Rule, Spot } from "./rule.js";
export { eachField, eachTool, onDefinition, onDescription, onName, onWords } from "./rule.js";
