import { isToken } from "../../../runtime/core/http-binding.js";
import type { Json } from "../../../runtime/core/json.js";
import { asText } from "../as-text.js";
import type { Located } from "../tool-list.js";
import { type Description, member, members, textAt } from "./description.js";
import { attempt, type Operation } from "./operations.js";
import type { Parameter } from "./path-template.js";

/** One way to prove who calls. */
export type Scheme = { id: string } & (
  | { kind: "key"; in: string; name: string }
  /** Any scheme of the Authorization header that takes a ready token. */
  | { kind: "token"; prefix: string }
  | { kind: "basic" }
  | { kind: "client"; tokenUrl: string }
);

/** Schemes that are used together, and the scopes that the operation asks for. */
export interface Credentials {
  key: string;
  schemes: Scheme[];
  scopes: string[];
}

/** Of two ways that serve as many operations, the one with less to set up. */
const EASE = ["key", "token", "basic", "client"];
/** Frameworks list these as plain parameters where the code reads them itself. */
const KEY_PARAMETER = /^(authorization|(x-)?(api[-_]?key|api[-_]?token|auth[-_]?token|access[-_]?token))$/i;

/** Which credentials each operation is sent. */
export class Security {
  private readonly schemes = new Map<string, Scheme>();
  private readonly popularity = new Map<string, number>();

  constructor(
    description: Description,
    private readonly root: Located,
    operations: readonly Operation[],
  ) {
    const declared =
      member(member(root, "components"), "securitySchemes") ?? member(root, "securityDefinitions");
    for (const [id, written] of members(declared)) {
      const found = attempt(() => description.follow(written));
      const scheme = "value" in found && readScheme(id, found);
      if (scheme) this.schemes.set(id, scheme);
    }
    for (const operation of operations)
      for (const { key } of this.choicesOf(operation))
        this.popularity.set(key, (this.popularity.get(key) ?? 0) + 1);
  }

  /** Undefined where the operation needs none. */
  of(operation: Operation): Credentials | undefined {
    const rank = ({ key, schemes }: Credentials): number =>
      (this.popularity.get(key) ?? 0) * EASE.length -
      Math.max(...schemes.map(({ kind }) => EASE.indexOf(kind)));
    return this.choicesOf(operation).sort((a, b) => rank(b) - rank(a))[0];
  }

  /** Where every way that the operation names is one that a backend does not have. */
  unmet(operation: Operation): Located | undefined {
    const asked = this.requirementsOf(operation);
    const isMet = (way: Located): boolean => members(way).every(([id]) => this.schemes.has(id));
    return asked.some(isMet) ? undefined : asked[0];
  }

  private requirementsOf(operation: Operation): Located[] {
    return members(member(operation, "security") ?? member(this.root, "security")).map(([, way]) => way);
  }

  private choicesOf(operation: Operation): Credentials[] {
    const ways = this.requirementsOf(operation).flatMap((way) => {
      const schemes = members(way).map(([id]) => this.schemes.get(id));
      const scopes = members(way).flatMap(([id, { value }]) =>
        this.schemes.get(id)?.kind === "client" ? [value as Json].flat().map(asText) : [],
      );
      return schemes.length > 0 && schemes.every(Boolean) ? [{ schemes: schemes as Scheme[], scopes }] : [];
    });
    // Beside a declared scheme, such a parameter may as well be the key that the operation acts on.
    const isKey = ({ name, in: place, required }: Parameter): boolean =>
      KEY_PARAMETER.test(name) &&
      (place === "header"
        ? required || ways.length === 0
        : place === "query" && /key/i.test(name) && ways.length === 0);
    const keys = operation.parameters
      .filter(isKey)
      .map(({ name, in: place }): Scheme => ({ id: name, kind: "key", in: place, name }));
    const all = ways.length > 0 ? ways : keys.length > 0 ? [{ schemes: [], scopes: [] }] : [];
    return all.map(({ schemes: named, scopes }) => {
      const schemes = [
        ...named,
        ...keys.filter((key) => key.kind === "key" && !named.some((scheme) => fills(scheme, key))),
      ];
      return { key: schemes.map(({ id }) => id).join("+"), schemes, scopes };
    });
  }
}

/** Whether a parameter is the credential over again, and so is not the model's to give. */
export function repeatsCredential(parameter: Parameter, credentials: Credentials | undefined): boolean {
  const schemes = credentials?.schemes ?? [];
  if (schemes.some((scheme) => fills(scheme, parameter))) return true;
  const isOwnToken =
    parameter.in === "header" || /^(?:\w+ ){0,2}auth\w* token\b/i.test(textAt(parameter, "description"));
  return (
    /^(access_)?token$/i.test(parameter.name) &&
    parameter.in !== "path" &&
    isOwnToken &&
    schemes.some(({ kind }) => kind === "token")
  );
}

function fills(scheme: Scheme, { name, in: place }: { name: string; in: string }): boolean {
  const own = scheme.kind === "key" ? scheme : { in: "header", name: "authorization" };
  return own.in === place && own.name.toLowerCase() === name.toLowerCase();
}

function readScheme(id: string, scheme: Located): Scheme | undefined {
  const type = textAt(scheme, "type").toLowerCase();
  const [name, place, prefix] = [textAt(scheme, "name"), textAt(scheme, "in"), textAt(scheme, "scheme")];
  if (type === "apikey")
    return /^(header|query|cookie)$/.test(place) && isToken(name)
      ? { id, kind: "key", in: place, name }
      : undefined;
  if (type === "basic" || (type === "http" && /^basic$/i.test(prefix))) return { id, kind: "basic" };
  if (type === "http") {
    // These answer a challenge, which no setting can.
    if (!isToken(prefix) || /^(digest|negotiate|ntlm|hoba|mutual|scram.*)$/i.test(prefix)) return undefined;
    return { id, kind: "token", prefix: /^bearer$/i.test(prefix) ? "Bearer" : prefix };
  }
  if (type !== "oauth2" && type !== "openidconnect") return undefined;
  const flow =
    textAt(scheme, "flow") === "application" ? scheme : member(member(scheme, "flows"), "clientCredentials");
  const tokenUrl = textAt(flow, "tokenUrl");
  return tokenUrl ? { id, kind: "client", tokenUrl } : { id, kind: "token", prefix: "Bearer" };
}
