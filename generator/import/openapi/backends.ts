import type { HttpSettings } from "../../../runtime/core/backend-settings.js";
import { PLACEHOLDER } from "../../../runtime/core/http-binding.js";
import { setOwn } from "../../../runtime/core/json.js";
import { variablesOf } from "../../../runtime/core/variables.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { warning } from "../../diagnostics/finding.js";
import { groupBy, named } from "../../words/words.js";
import type { Located } from "../tool-list.js";
import { snakeWords } from "./names.js";
import type { Operation } from "./operations.js";
import { type Credentials, repeatsCredential, type Scheme, type Security } from "./security.js";
import { type Server, serverOf } from "./servers.js";

const LONGEST_SUFFIX = 22;

/** The operations that go to one server with the same credentials. Each such group is a backend. */
export interface Group {
  server: Server;
  credentials: Credentials | undefined;
  operations: Operation[];
  /** What follows the API's name in the backend's. Empty for the group with the most operations. */
  suffix: string;
}

export function groupOperations(
  root: Located,
  operations: readonly Operation[],
  security: Security,
): Group[] {
  const all = operations.map((operation) => ({
    operation,
    server: serverOf(root, operation),
    credentials: security.of(operation),
  }));
  const groups = [...groupBy(all, ({ server }) => server.url).values()].flatMap((ofServer) => {
    const secured = [
      ...groupBy(
        ofServer.filter(({ credentials }) => credentials),
        ({ credentials }) => credentials?.key,
      ).values(),
    ];
    const [largest = [], ...others] = secured.sort((a, b) => b.length - a.length);
    // An open operation needs no backend of its own: its server gets the credentials anyway.
    return [[...largest, ...ofServer.filter(({ credentials }) => !credentials)], ...others].map(
      (group): Group => {
        const { server, credentials } = group[0] as (typeof all)[number];
        const scopes = [...new Set(group.flatMap((one) => one.credentials?.scopes ?? []))].sort();
        return {
          server,
          credentials: credentials && { ...credentials, scopes },
          operations: group.map(({ operation }) => operation),
          suffix: "",
        };
      },
    );
  });
  const [main, ...others] = groups.sort((a, b) => b.operations.length - a.operations.length);
  const taken = new Set<string>();
  for (const group of others) {
    const label = labelOf(group, main as Group).slice(0, LONGEST_SUFFIX);
    group.suffix = `_${label}`;
    for (let number = 2; taken.has(group.suffix); number++) group.suffix = `_${label}_${number}`;
    taken.add(group.suffix);
  }
  return groups;
}

/** The first word by which a group's server, or else its scheme, differs from the main one. */
function labelOf({ server, credentials }: Group, main: Group): string {
  const known = new Set(["http", "https", "www", ...snakeWords(main.server.url)]);
  if (server.url === main.server.url) return snakeWords(credentials?.key ?? "").join("_") || "other";
  return snakeWords(server.url).find((word) => !known.has(word)) ?? (hasHost(server) ? "root" : "other");
}

/** Writes the backends of one API. Every variable starts with its name, so a description can name no other. */
export class BackendWriter {
  private readonly prefix: string;
  /** By variable, the scheme that has it. */
  private readonly owners = new Map<string, string>();

  constructor(name: string) {
    this.prefix = name.toUpperCase().replaceAll("-", "_");
  }

  settingsOf({ server, credentials, operations, suffix }: Group): HttpSettings {
    const url = server.url
      .split(PLACEHOLDER)
      .map((part, index) =>
        index % 2 === 0 ? literal(part) : this.variable(snakeWords(part).join("_"), `server ${part}`),
      )
      .join("");
    const settings: HttpSettings = {
      url: hasHost(server) ? url : `\${${this.prefix}${suffix.toUpperCase()}_URL}${url}`,
    };
    for (const scheme of credentials?.schemes ?? [])
      this.add(settings, scheme, credentials as Credentials, server);
    const token = credentials?.schemes.find(({ kind }) => kind === "token");
    for (const parameter of token ? operations.flatMap(({ parameters }) => parameters) : []) {
      const isAsked = parameter.required && parameter.in === "header" && /token$/i.test(parameter.name);
      if (isAsked && repeatsCredential(parameter, credentials) && !settings.headers?.[parameter.name])
        put(settings, "headers", parameter.name, this.variable("token", (token as Scheme).id));
    }
    return settings;
  }

  private add(settings: HttpSettings, scheme: Scheme, { scopes: asked }: Credentials, server: Server): void {
    const variable = (what: string): string => this.variable(what, scheme.id);
    if (scheme.kind === "token")
      put(settings, "headers", "Authorization", `${scheme.prefix} ${variable("token")}`);
    else if (scheme.kind === "basic")
      settings.basic = { username: variable("username"), password: variable("password") };
    else if (scheme.kind === "client") {
      const scopes = asked.filter((scope) => scope !== "" && !scope.includes("${"));
      settings.oauth = {
        tokenUrl: tokenUrlOf(scheme.tokenUrl, server),
        clientId: variable("client_id"),
        clientSecret: variable("client_secret"),
        ...(scopes.length > 0 && { scopes }),
      };
    } else if (scheme.in === "cookie") {
      const cookies = [settings.headers?.Cookie ?? [], `${scheme.name}=${variable("cookie")}`];
      put(settings, "headers", "Cookie", cookies.flat().join("; "));
    } else {
      const what = /^authorization$/i.test(scheme.name) ? "authorization" : "api_key";
      put(settings, scheme.in === "query" ? "query" : "headers", scheme.name, variable(what));
    }
  }

  /** A second scheme that wants the same variable gets one with its own name. */
  private variable(what: string, owner: string): string {
    const nameOf = (words: string): string => `${this.prefix}_${words}`.toUpperCase();
    const isFree = (name: string): boolean => (this.owners.get(name) ?? owner) === owner;
    let name = nameOf(what);
    const own = [...new Set([...snakeWords(owner), ...what.split("_")])].join("_");
    for (let number = 1; !isFree(name); number++) name = nameOf(number > 1 ? `${own}_${number}` : own);
    this.owners.set(name, owner);
    return `\${${name}}`;
  }
}

/** Says how to give an address that the description leaves open. */
export function checkServer({ server }: Group, name: string, { url }: HttpSettings): Finding[] {
  const variables = variablesOf({ url });
  if (variables.length === 0) return [];
  const message = `The description does not give the whole address of the backend ${name}, so its \`url\` is ${url}.`;
  const example = hasHost(server) ? "" : " to an address such as http://localhost:8000";
  return [
    warning(
      "incomplete-server",
      server.at,
      message,
      `Set ${named(variables)}${example}, or write the address in toolc.yaml.`,
    ),
  ];
}

function hasHost({ url }: Server): boolean {
  return /^https?:/i.test(url);
}

/** Only a path where the server is the API's own, so that it moves with the backend's `url`. */
function tokenUrlOf(written: string, server: Server): string {
  const base = new URL(URL.parse(server.url)?.origin ?? "https://unknown.invalid");
  const url = URL.parse(written, base.href) ?? base;
  return literal(url.origin === base.origin ? url.pathname + url.search : url.href);
}

/** Text that is never read as a variable. */
function literal(text: string): string {
  return text.replaceAll("${", "$%7B").replace(/\$$/, "");
}

function put(settings: HttpSettings, place: "headers" | "query", name: string, value: string): void {
  settings[place] ??= {};
  setOwn(settings[place], name, value);
}
