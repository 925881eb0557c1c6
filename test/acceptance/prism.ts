import { once } from "node:events";
import { createServer, request } from "node:http";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";

/** The folder of the package `@stoplight/prism-cli`. */
export const prismFolder = process.env.TOOLC_PRISM;

export const TOKEN_PATH = "/token-of-the-test";
const ERROR = 0;

const errorsIn = (validations) =>
  validations.filter(({ severity }) => severity === ERROR).map(({ message }) => message);

/**
 * Prism's own server for a description, behind a proxy that records. It is started as `prism mock` starts it, but
 * in this process: the command does not say which operation it chose, and it would send callbacks.
 */
export async function startPrism(file) {
  const require = createRequire(join(resolve(prismFolder), "package.json"));
  // This throws for a remote reference, which Prism would fetch.
  await require("@stoplight/json-schema-ref-parser").resolve(file, { resolve: { http: false } });
  const described = await require("@stoplight/prism-http").getHttpOperationsFromSpec(file);
  const operations = described.map(({ callbacks: _, ...operation }) => operation);
  const { validateInput } = require("@stoplight/prism-http/dist/validator");
  const { default: route } = require("@stoplight/prism-http/dist/router");
  const { default: mock } = require("@stoplight/prism-http/dist/mocker");

  let [exchanges, exchange, wanted] = [[]];
  const prism = require("@stoplight/prism-http-server").createServer(operations, {
    cors: false,
    config: { validateRequest: true, checkSecurity: true, validateResponse: false, mock: { dynamic: false } },
    components: {
      logger: require("@stoplight/prism-core").createLogger("Prism", { level: "silent" }),
      route({ resources, input }) {
        // Some descriptions tell the operations of one request apart by a `#` suffix, which is never sent.
        const { operation } = wanted;
        const path = operation.path.replace(/#.*/, "");
        const others = resources.filter((one) => one.path !== path || one.method !== operation.method);
        return route({
          resources: path === operation.path ? resources : [{ ...operation, path }, ...others],
          input,
        });
      },
      mock(call) {
        const { resource, input } = call;
        exchange.operation = resource;
        exchange.violations = errorsIn(input.validations);
        if (exchange.violations.some((one) => one.endsWith("exactly one schema in oneOf"))) {
          const loose = JSON.parse(JSON.stringify(resource).replace(/(?<=["/])oneOf(?=":|\/)/g, "anyOf"));
          exchange.passesAsAnyOf =
            errorsIn(validateInput({ resource: loose, element: input.data }).left ?? []).length === 0;
        }
        // Prism takes any body if it cannot compile the schema, and then it takes wrong ones too.
        const takes = (body) =>
          validateInput({ resource, element: { ...input.data, body } })._tag === "Right";
        const keys = typeof input.data.body === "object" ? Object.keys(input.data.body ?? {}) : [];
        exchange.isUnchecked =
          keys.length > 0 && takes(0.5) && takes(Object.fromEntries(keys.map((key) => [key, [[0.5]]])));
        // A refused call gets the example too, so that the way back is tried for every operation.
        return mock({
          resource,
          config: { ...call.config, ...wanted.example },
          input: { ...input, validations: [] },
        });
      },
    },
  });
  const upstream = await prism.listen(0, "127.0.0.1");

  const proxy = createServer(async (incoming, outgoing) => {
    const { method, url: path, headers } = incoming;
    const sent = await buffer(incoming);
    if (path === TOKEN_PATH) {
      const token = { access_token: "access-token-of-the-test", token_type: "Bearer", expires_in: 3600 };
      return outgoing.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(token));
    }
    exchange = { request: { method, path, headers, body: sent.toString() }, violations: [] };
    exchanges.push(exchange);
    const [answer] = await once(request(upstream, { method, path, headers }).end(sent), "response");
    const body = await buffer(answer);
    exchange.answer = { status: answer.statusCode, headers: answer.headers, body };
    outgoing.writeHead(answer.statusCode, answer.headers).end(body);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${proxy.address().port}`,
    operations,
    /** What passes while `act` runs. `example` picks Prism's answer, by `code` and `exampleKey`. */
    async record(operation, example, act) {
      [exchanges, wanted] = [[], { operation, example }];
      return { result: await act(), exchanges };
    },
    close: () => Promise.all([prism.close(), proxy.close().closeAllConnections()]),
  };
}
