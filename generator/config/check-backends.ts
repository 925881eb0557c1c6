// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the remedies show how a variable is written
import type { HttpSettings, McpSettings, PythonSettings } from "../../runtime/core/backend-settings.js";
import { namesCredential } from "../../runtime/core/credentials.js";
import { headerNameFault, isHeaderValue, urlFault } from "../../runtime/core/http-binding.js";
import type { Place } from "../../runtime/core/json.js";
import { urlVariable, VARIABLE } from "../../runtime/core/variables.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";

/** A backend's settings before its kind is known. */
type Written = Partial<
  HttpSettings & Extract<McpSettings, { command: string }> & { mcp: string } & PythonSettings
>;

/** Its message never quotes a value, which may be a secret. */
type Fault = [place: Place, message: string, remedy: string];

const KEYS_OF_KIND = {
  url: ["headers", "query", "basic", "oauth", "maxBytes"],
  command: ["args", "env", "cwd"],
  mcp: ["headers"],
  python: ["interpreter", "env"],
};
const KINDS = ["url", "command", "mcp", "python"] as const;
const AS_VARIABLE = "Write it as a variable, such as ${API_KEY}, and set that in the environment.";

/** What is wrong with the backends beyond their shape. `file` is the settings file. */
export function checkBackends(backends: Record<string, Written>, file: string): Finding[] {
  const byVariable = new Map<string, string>();
  return Object.entries(backends).flatMap(([name, settings]) => {
    const faults = [
      ...kindFaults(settings),
      ...urlFaults(settings),
      ...headerFaults(settings),
      ...textFaults(settings),
    ];
    const variable = urlVariable(name);
    const twin = byVariable.get(variable);
    if (twin)
      faults.push([[], `${variable} would be the address of both ${twin} and ${name}.`, "Rename one."]);
    byVariable.set(variable, name);
    return faults.map(([place, message, remedy]) =>
      error("invalid-backend", placeIn(file, "backends", name, ...place), message, remedy),
    );
  });
}

function* kindFaults(settings: Written): Generator<Fault> {
  const [kind, other] = KINDS.filter((key) => key in settings);
  if (!kind || other) {
    const remedy =
      "Give `url` for an HTTP API, `command` or `mcp` for an MCP server, or `python` for executors.";
    yield [
      other ? [other] : [],
      "A backend needs exactly one of `url`, `command`, `mcp` and `python`.",
      remedy,
    ];
    return;
  }
  const suited = KEYS_OF_KIND[kind];
  for (const key of Object.keys(settings).filter((key) => key !== kind && !suited.includes(key))) {
    const remedy = `Remove it. Such a backend takes ${suited.map((key) => `\`${key}\``).join(", ")}.`;
    yield [[key], `\`${key}\` has no effect on a backend with \`${kind}\`.`, remedy];
  }
}

function* urlFaults({ url, mcp, oauth }: Written): Generator<Fault> {
  const tokenUrl = oauth?.tokenUrl.replace(/^\//, "https://host/");
  for (const [place, text] of [
    [["url"], url],
    [["mcp"], mcp],
    [["oauth", "tokenUrl"], tokenUrl],
  ] as const) {
    // One that starts with a variable is checked when the gateway starts.
    if (text === undefined || text.startsWith("${")) continue;
    const filled = text.replace(/:\$\{\w+\}(?=[/?]|$)/, ":1").replace(VARIABLE, "x");
    const fault = /[{}#]/.test(filled) ? "holds `{`, `}` or `#`" : urlFault(filled);
    if (fault) {
      const remedy = fault.includes("password")
        ? "Give them under `basic`, or in a header, as variables."
        : "Write a whole address, such as https://api.example.com/v2, with any part that varies as ${VARIABLE}.";
      yield [place, `The URL ${fault}.`, remedy];
    } else if (
      [...new URLSearchParams(text.split("?")[1])].some(([key, value]) => isLiteralSecret(key, value))
    )
      yield [
        place,
        "The URL's query holds a secret, which would be copied into generated code.",
        AS_VARIABLE,
      ];
  }
}

function* headerFaults({ headers = {}, basic, oauth }: Written): Generator<Fault> {
  const seen = new Set<string>();
  for (const [name, value] of Object.entries(headers)) {
    const place = ["headers", name];
    const fault = headerNameFault(name);
    if (fault) yield [place, ...fault];
    else if (seen.has(name.toLowerCase()))
      yield [place, `The header ${name} is given twice.`, "Keep one: case does not tell headers apart."];
    else if (!isHeaderValue(value.trim()))
      yield [
        place,
        "A header takes no line break, control character or character beyond Latin-1.",
        "Remove or encode it.",
      ];
    seen.add(name.toLowerCase());
  }
  if ([basic, oauth, seen.has("authorization")].filter(Boolean).length > 1) {
    const message = "`basic`, `oauth` and an Authorization header all set the same header.";
    yield [[oauth ? "oauth" : "basic"], message, "Keep one of them."];
  }
}

function* textFaults({ headers, query, env, basic, oauth, args = [] }: Written): Generator<Fault> {
  const literal = (...place: Place): Fault => [
    place,
    "This secret is written out, so it would be copied into generated code.",
    AS_VARIABLE,
  ];
  const { scopes: _, tokenUrl: __, ...client } = oauth ?? {};
  for (const [key, group] of Object.entries({ headers, query, env, oauth: client, basic })) {
    for (const [name, value] of Object.entries<string>(group ?? {})) {
      // Where the user's name is the key, the password is a filler such as `x`.
      const isFiller =
        key === "basic" && hasVariable(basic?.username ?? "") && /^(x|x-oauth-basic|api_token)$/i.test(value);
      const isKey = key === "basic" && name === "username" && basic?.password === "";
      if (value.replace(VARIABLE, "").includes("${"))
        yield [
          [key, name],
          "`${` does not start a variable here.",
          "Write ${NAME}, with letters, digits and `_`.",
        ];
      else if (!isFiller && isLiteralSecret(isKey ? "key" : name, value)) yield literal(key, name);
    }
  }
  for (const [index, arg = ""] of args.entries()) {
    const [, flag = "", value = args[index + 1] ?? ""] = /^--?([\w-]+)(?:=(.*))?$/s.exec(arg) ?? [];
    const takesValue = !/^(no|use|with|enable|disable|skip|allow)-/.test(flag) && !/^[-./~]/.test(value);
    if (takesValue && isLiteralSecret(flag, value)) yield literal("args", index);
    else if (hasLiteralPassword(arg)) yield literal("args", index);
  }
}

function hasVariable(text: string): boolean {
  return text.search(VARIABLE) >= 0;
}

function isLiteralSecret(name: string, value: string): boolean {
  if (name.toLowerCase() === "cookie") {
    const cookies = [...new URLSearchParams(value.replace(/;\s*/g, "&"))];
    return cookies.some(([key, text]) =>
      isLiteralSecret(/sid$|sess/i.test(key) ? "session" : `_${key}`, text),
    );
  }
  // Flags, counts and the paths of key files.
  const isSetting = /^(true|false|on|off|yes|no|none|\d{0,5}|(\.{0,2}|~)\/.*\.\w+)$/i.test(value);
  return hasLiteralPassword(value) || (namesCredential(name) && !hasVariable(value) && !isSetting);
}

function hasLiteralPassword(text: string): boolean {
  const password = /^[\w+]+:\/\/[^/:@]*:([^/@]+)@/.exec(text)?.[1];
  return password !== undefined && !hasVariable(password);
}
