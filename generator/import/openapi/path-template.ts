import { PLACEHOLDER } from "../../../runtime/core/http-binding.js";
import type { Located } from "../tool-list.js";
import { unimportable } from "./description.js";

export interface Parameter extends Located {
  name: string;
  in: string;
  required: boolean;
}

interface Route {
  path: string;
  parameters: Parameter[];
}

/** RFC 6570's `{?q,page}`, which Springfox writes. */
const QUERY = /\{[?&]([^{}]*)\}/g;
/** `{id:\d{4}}` of Spring and JAX-RS, and `{id:int}` of ASP.NET. */
const CONSTRAINED = /\{([\w.-]+) *:(?:[^{}]|\{[^{}]*\})*\}/g;
/** `:id` of Express and Rails, and `<int:id>` of Flask. */
const OF_A_ROUTER = /(?<=[/.-]):(\w+)|<(?:\w+:)?(\w+)>/g;
/** These may stand for several steps of a path or for none, which no one value can fill. */
const OPERATOR = /^[+#./;*]|[+*?]$|[=,]/;

/** The path with OpenAPI's own placeholders in place of a framework's, and the parameters that go with it. */
export function plainPath({ path, parameters, at }: Route & Pick<Located, "at">): Route {
  const declared = parameters.filter((one) => one.in === "path").map(({ name }) => name);
  const implied: Parameter[] = [];
  const plain = path
    .replace(QUERY, (_, names: string) => {
      for (const name of names.match(/[^\s,*]+/g) ?? [])
        if (!parameters.some((one) => one.name === name))
          implied.push({ value: {}, at, name, in: "query", required: false });
      return "";
    })
    .replace(CONSTRAINED, (all, name) => (declared.includes(all.slice(1, -1)) ? all : `{${name}}`))
    .replace(OF_A_ROUTER, (all, first, second) => {
      const name = first ?? second;
      return declared.includes(name) && !path.includes(`{${name}}`) ? `{${name}}` : all;
    });

  const placeholders = Array.from(plain.matchAll(PLACEHOLDER), ([, name]) => name as string);
  const undeclared = placeholders.filter((name) => !declared.includes(name));
  const foreign =
    undeclared.find((name) => OPERATOR.test(name))?.replace(/.+/, "{$&}") ??
    /(?<=\/)(:\w+|\*+\w*)(?=\/|$)/.exec(plain.replace(/[?#].*/s, ""))?.[0];
  const remedy = "Write each value in the path as `{name}`, with a path parameter of that name.";
  if (foreign) throw unimportable(at, `Its path has \`${foreign}\`, which toolc cannot fill.`, remedy);
  // A placeholder that is not declared is most likely the same value under another name.
  const unplaced = declared.filter((name) => !placeholders.includes(name))[undeclared.length];
  if (unplaced) throw unimportable(at, `Its path has no place for the parameter \`${unplaced}\`.`, remedy);
  return { path: plain, parameters: [...parameters, ...implied] };
}
