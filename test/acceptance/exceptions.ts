import { isDeepStrictEqual } from "node:util";

const queryOf = ({ request }) => new URL(request.path, "http://127.0.0.1").searchParams;
const formOf = ({ request }) => new URLSearchParams(request.body);
const missing = (violation, place) =>
  new RegExp(`^Request ${place} must have required property '(.*)'$`).exec(violation)?.[1];

function isJsonObject(text) {
  try {
    return isDeepStrictEqual(Object.getPrototypeOf(JSON.parse(text)), Object.prototype);
  } catch {
    return false;
  }
}

/**
 * The violations that are no fault in what toolc sent. Each rule looks at the request for what Prism says is
 * wrong. A violation that no rule explains fails the run.
 */
export const REFUSALS = {
  "Prism: takes an empty parameter for a missing one": (violation, call) =>
    [...queryOf(call)].some(
      ([name, value]) => name.toLowerCase() === missing(violation, "query") && !value,
    ) || call.request.headers[missing(violation, "header")] === "",

  "Prism: takes an empty file or `null` for a missing body": (violation, { request, args }) =>
    violation === "Body parameter is required" && (request.body === "null" || args.body === ""),

  "Prism: reads no list from a form's repeated key": (violation, call) =>
    formOf(call).has(/^Request body property (\w+) must be array$/.exec(violation)?.[1]),

  "Prism: does not parse a JSON part of a multipart body": (violation, { request }) => {
    const name = /^Request body property (\w+) must be object$/.exec(violation)?.[1];
    return isJsonObject(
      request.body.split(`name="${name}"\r\nContent-Type: application/json\r\n\r\n`)[1]?.split("\r\n")[0],
    );
  },

  "description: has a list of objects in a query, for which OpenAPI defines no form": (violation, call) =>
    isJsonObject(queryOf(call).get(/^Request query parameter (\w+)/.exec(violation)?.[1])),

  "description: the branches of a `oneOf` overlap": (violation, call) =>
    violation.startsWith("Request") && call.passesAsAnyOf,

  // Prism drops such a field from a form before it validates.
  "description: requires a form field that it does not declare": (violation, call) => {
    const name = missing(violation, "body");
    const { mediaType, schema } = call.operation.request.body?.contents[0] ?? {};
    return /form/.test(mediaType) && name in call.args && !(name in schema.properties);
  },

  // RFC 6750 allows one way to send a token in a request, and a query ends up in logs.
  "toolc: sends a bearer token in its header, and not again as `token`": (violation, { request }) =>
    missing(violation, "(?:query|body)") === "token" && /^Bearer ./.test(request.headers.authorization),
};

/** Why an answer is rightly not the result as it stands. */
export const CHANGES = {
  "description: has only a redirect, whose body the model gets as an error's details": ({ answer, result }) =>
    answer.status === 307 && JSON.parse(result.content[0].text).error.details.includes(answer.body),
};
