import { loadConfig } from "../../generator/config/config.js";
import { readDestination } from "../../generator/import/destination.js";
import { readOpenApi } from "../../generator/import/openapi/read.js";
import { planImport } from "../../generator/import/plan-import.js";
import { inMemory, jsonLike, orUsageError, outcomeOf, yamlLike } from "./files.js";

const ref = (name) => ({ $ref: `shared.yaml#/${name}` });
const json = (schema) => ({ content: { "application/json": { schema } } });

const SHARED = {
  Id: { type: "string", pattern: "^o", maxLength: 9, example: "o1", nullable: true },
  Order: {
    required: ["kind"],
    discriminator: { propertyName: "kind", mapping: { gift: "#/Gift" } },
    properties: {
      id: { allOf: [ref("Id")], readOnly: true },
      kind: { type: "string", enum: ["gift", "plain"], default: "plain" },
      parts: { type: "array", items: { oneOf: [ref("Order"), ref("Gift")] } },
    },
  },
  Gift: {
    allOf: [ref("Order"), { properties: { cents: { type: "integer", format: "int64", minimum: 0 } } }],
  },
};

const OPENAPI = {
  openapi: "3.1.0",
  info: { title: "Shop" },
  servers: [{ url: "https://{region}.shop.example/v1", variables: { region: { default: "eu" } } }],
  security: [{ key: [] }, { oauth: ["write"] }],
  paths: {
    "/orders/{id}": {
      parameters: [{ name: "id", in: "path", required: true, schema: ref("Id") }],
      post: {
        operationId: "saveOrder",
        tags: ["orders"],
        description: "Saves <b>one</b> order.\n\n- Twice is fine.",
        parameters: [
          { name: "Idempotency-Key", in: "header", schema: { type: "string" } },
          { name: "filter", in: "query", style: "deepObject", explode: true, schema: ref("Gift") },
        ],
        requestBody: json(ref("Order")),
        responses: { 200: json(ref("Order")), 404: { description: "No such order." } },
      },
    },
  },
  components: {
    securitySchemes: {
      key: { type: "apiKey", in: "header", name: "X-Key" },
      oauth: { type: "oauth2", flows: { clientCredentials: { tokenUrl: "/token", scopes: { write: "" } } } },
    },
  },
};

const SWAGGER = {
  swagger: "2.0",
  host: "shop.example",
  basePath: "/v1",
  schemes: ["https"],
  consumes: ["multipart/form-data"],
  securityDefinitions: { login: { type: "basic" } },
  parameters: { ids: { name: "ids", in: "query", type: "array", items: ref("Id"), collectionFormat: "csv" } },
  paths: {
    "/orders": {
      get: { parameters: [{ $ref: "#/parameters/ids" }], responses: { 200: { schema: ref("Order") } } },
      put: { summary: "Upload", parameters: [{ name: "file", in: "formData", type: "file" }] },
    },
  },
};

/** Plans the import of what `read` gives. Nothing is written. */
export async function importOutcome(sources, read) {
  const { config } = loadConfig(sources);
  const source = await read({ sources, config, folder: "contracts" });
  const plan = planImport(sources, source, readDestination(sources, "contracts"), config);
  return outcomeOf(plan.findings, sources);
}

export const descriptionTarget = () => ({
  make(random) {
    const sample = random.pick([OPENAPI, SWAGGER]);
    const shared = JSON.stringify(SHARED);
    return random.pick([
      () => ({ "api.json": jsonLike(random, sample), "shared.yaml": shared }),
      () => ({ "api.yaml": yamlLike(random, sample), "shared.yaml": shared }),
      () => ({ "api.json": JSON.stringify(sample), "shared.yaml": yamlLike(random, SHARED) }),
    ])();
  },
  // Not through `readSource`, which could take a changed file for an `mcp.json`, and call its servers.
  check: orUsageError((files) =>
    importOutcome(inMemory(files), (context) => readOpenApi({ file: Object.keys(files)[0] }, context)),
  ),
});
