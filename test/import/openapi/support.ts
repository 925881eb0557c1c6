import { join } from "node:path";
import { load } from "js-yaml";
import { importTools } from "../../../generator/import/import.js";
import { validatorFor } from "../../../generator/schema/compile-validator.js";
import { loadFolder } from "../../support/contracts.js";
import { readFiles, tempDirectory, writeFiles } from "../../support/project.js";

export const json = (schema, more = {}) => ({ content: { "application/json": { schema } }, ...more });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const text = { type: "string" };
export const object = (properties, more = {}) => ({ type: "object", properties, ...more });

export const api = (paths, schemas = {}, more = {}) => ({
  openapi: "3.1.0",
  info: { title: "Shop API" },
  servers: [{ url: "https://shop.example/v1" }],
  paths,
  ...more,
  components: { schemas, ...more.components },
});

/** Imports `api.json` into a project on the disk, and loads what was written. */
export async function imported(description, options = {}, root = tempDirectory()) {
  if (description) writeFiles(root, { [options.file ?? "api.json"]: description });
  const result = await importTools({ root, file: "api.json", ...options });
  const files = readFiles(root);
  const project = result.written.length > 0 ? await loadFolder(root) : { tools: [], diagnostics: [] };
  const read = (path) => load(files[path]);
  return {
    ...result,
    root,
    files,
    read,
    diagnostics: [...result.diagnostics, ...project.diagnostics],
    names: result.written.map((path) => path.split("/").at(-2)),
    contract: (name) => read(join("contracts", name, "v1.yaml")),
    backends: files["toolc.yaml"] && read("toolc.yaml").backends,
    accepts: (name, value) => {
      const { input } = project.tools.find((tool) => tool.name === name).versions[0];
      return validatorFor(input).accepts(value);
    },
  };
}

/** The import of one operation, named `op`, which must give no diagnostics. */
export async function operation(request, fields, schemas = {}, more = {}, options = {}) {
  const [method, path] = request.split(" ");
  const paths = { [path]: { [method.toLowerCase()]: { operationId: "op", summary: "Do it", ...fields } } };
  const result = await imported(api(paths, schemas, more), options);
  if (result.diagnostics.length > 0) throw new Error(JSON.stringify(result.diagnostics));
  return { ...result, ...result.contract("op"), accepts: (value) => result.accepts("op", value) };
}
