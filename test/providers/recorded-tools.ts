import { compileTools } from "../support/gateway.js";
import { contract } from "../support/project.js";

const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** The narrowest plain schema that takes all these values. */
function schemaOf(values) {
  const branches = [...new Set(values.map(typeOf))].map((type) => {
    const own = values.filter((value) => typeOf(value) === type);
    if (type === "array") return { type, items: schemaOf(own.flat()) };
    if (type !== "object") return { type };
    const keys = [...new Set(own.flatMap(Object.keys))];
    const members = (key) => own.filter((value) => key in value).map((value) => value[key]);
    return {
      type,
      required: keys.filter((key) => members(key).length === own.length),
      properties: Object.fromEntries(keys.map((key) => [key, schemaOf(members(key))])),
    };
  });
  return branches.length > 1 ? { anyOf: branches } : (branches[0] ?? { type: "string" });
}

/** One contract for each name that was called, which takes all the arguments that it was sent. */
function contractsFor(calls) {
  return [...new Set(calls.map(({ name }) => name))].map((name) => {
    const inputs = calls
      .filter((call) => call.name === name && "arguments" in call)
      .map((call) => call.arguments ?? {});
    return contract(name, { input: schemaOf(inputs.length > 0 ? inputs : [{}]) });
  });
}

/** Names that differ only by case or separators cannot be in one project. */
export async function toolsFor(calls) {
  const alike = new Map();
  const projects = [];
  for (const entry of contractsFor(calls)) {
    const key = entry.name.replace(/[_-]/g, "").toLowerCase();
    const position = alike.get(key) ?? 0;
    alike.set(key, position + 1);
    projects[position] = [...(projects[position] ?? []), entry];
  }
  return Object.assign({}, ...(await Promise.all(projects.map(compileTools))));
}
