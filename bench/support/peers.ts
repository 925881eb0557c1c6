import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type ListedTool, realTools } from "./corpus.js";

export const installed = (path: string): string =>
  fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));

export const ORVAL = [installed("orval/dist/bin/orval.mjs"), "--config", "orval.config.mjs"];
export const HEY_API = [
  installed("@hey-api/openapi-ts/dist/run.mjs"),
  "--file",
  "hey.config.mjs",
  "--no-log-file",
];

/** References inside a schema mean something else in an OpenAPI document, so those tools are left out. */
export function sharedTools(count: number): ListedTool[] {
  return realTools(count, (tool) => !JSON.stringify(tool).includes('"$ref"'));
}

/** Sets both peers up to write types and zod validators, into orval/ and hey/. */
export function preparePeers(root: string, tools: ListedTool[]): void {
  const configure = (file: string, value: object): void =>
    writeFileSync(join(root, file), `export default ${JSON.stringify(value)}`);
  writeFileSync(join(root, "openapi.json"), JSON.stringify(openApi(tools)));
  configure("orval.config.mjs", {
    tools: {
      input: { target: "./openapi.json", unsafeDisableValidation: true },
      output: { target: "./orval/zod.ts", mode: "single", client: "zod" },
    },
  });
  configure("hey.config.mjs", {
    input: "./openapi.json",
    output: "./hey",
    plugins: ["@hey-api/typescript", "zod"],
  });
}

function openApi(tools: ListedTool[]): object {
  const schemas: Record<string, unknown> = {};
  const content = (name: string, schema: object): object => {
    schemas[name] = schema;
    return { "application/json": { schema: { $ref: `#/components/schemas/${name}` } } };
  };
  const paths = tools.map(({ name, description, inputSchema, outputSchema }) => {
    const requestBody = { required: true, content: content(`${name}_input`, inputSchema) };
    const responses = {
      200: { description: "OK", content: outputSchema && content(`${name}_output`, outputSchema) },
    };
    return [`/${name}`, { post: { operationId: name, description, requestBody, responses } }];
  });
  return {
    openapi: "3.1.0",
    info: { title: "Tools", version: "1" },
    paths: Object.fromEntries(paths),
    components: { schemas },
  };
}
