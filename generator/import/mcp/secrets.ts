// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how settings name a variable
import type { McpSettings } from "../../../runtime/core/backend-settings.js";
import { namesCredential } from "../../../runtime/core/credentials.js";

/** A switch, a small number, a short word or a path. Anything else in a variable or a header may be a credential. */
const PLAIN_VALUE =
  /^(|\d{1,5}|[a-z]{1,12}([/-][a-z]{1,12}){0,2}(-\d)?|[A-Z]{1,8}|(\.{0,2}|~|[A-Za-z]:)[/\\][\w ./\\-]*|\.)$/;
const ADDRESS = /^[a-z][a-z\d+.-]*:\/\//i;
/** A long run of letters and digits, as in a key. */
const RANDOM = /^(?=.*\d)(?=.*[a-z])[\w=-]{24,}$/i;
const SCHEME = /^(Bearer|Basic|Token) +/i;

export function variableName(text: string): string {
  return text
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toUpperCase()
    .replace(/[^A-Z0-9]+/g, "_")
    .replace(/^(?=\d)/, "_");
}

/** Puts variables in the place of whatever may be a credential. One of these serves all servers of an import. */
export class Secrets {
  /** By variable. They are used for listing, and never written. */
  readonly values: Record<string, string> = {};

  hide(backend: string, settings: McpSettings): McpSettings {
    const each = (map: Record<string, string>, prefix?: string): Record<string, string> =>
      Object.fromEntries(
        Object.entries(map).map(([key, value]) => [key, this.named(backend, key, value, prefix)]),
      );
    if ("mcp" in settings) {
      const { mcp, headers } = settings;
      return { mcp: this.address(backend, mcp), ...(headers && { headers: each(headers, backend) }) };
    }
    const { args, env } = settings;
    return {
      ...settings,
      ...(args && { args: args.map((arg, index) => this.argument(backend, arg, args[index - 1] ?? "")) }),
      ...(env && { env: each(env) }),
    };
  }

  /** The value of a variable, or with `prefix` of a header. */
  private named(backend: string, key: string, value: string, prefix?: string): string {
    if (value.includes("${") || value === "") return value;
    const name = prefix ? `${prefix}_${key.replace(/^authorization$/i, "token").replace(/^x-/i, "")}` : key;
    if (!namesCredential(key)) {
      if (PLAIN_VALUE.test(value) && !value.split("/").some((part) => RANDOM.test(part))) return value;
      if (ADDRESS.test(value) && !mayHoldSecret(value)) return value;
    }
    const scheme = SCHEME.exec(value)?.[0] ?? "";
    return scheme + this.variable(backend, name, value.slice(scheme.length));
  }

  /** Most arguments are no secret, so one is hidden only where its option's name or its own form says so. */
  private argument(backend: string, arg: string, before: string): string {
    if (arg.includes("${")) return arg;
    const [, head = "", key = "", value = arg] = /^(-{0,2}([\w.-]+)(?:=|: *(?!\/\/)))(.+)$/s.exec(arg) ?? [];
    const option = /^--?([\w-]+)$/.exec(before)?.[1];
    // The option may be a switch, as in `--no-auth ./data`.
    if (option && !/^(-|[.~]*\/)/.test(arg) && namesCredential(option))
      return this.named(backend, option, arg, backend);
    if (namesCredential(key)) return head + this.named(backend, key, value, backend);
    if (ADDRESS.test(value)) return head + this.address(backend, value);
    const isKey = RANDOM.test(value) && /[a-z\d]{16}|^[a-f\d-]+$/i.test(value);
    return isKey ? head + this.variable(backend, `${backend}_${key || option || "key"}`, value) : arg;
  }

  /** An address that holds a credential is one as a whole. */
  private address(backend: string, url: string): string {
    return !url.includes("${") && mayHoldSecret(url) ? this.variable(backend, `${backend}_url`, url) : url;
  }

  /** Two servers may have different values under one name. */
  private variable(backend: string, written: string, value: string): string {
    const base = /^[A-Z_][A-Z\d_]*$/.test(written) ? written : variableName(written);
    let name = base;
    for (let number = 1; (this.values[name] ?? value) !== value; number++)
      name = `${variableName(backend)}_${base}${number > 1 ? `_${number}` : ""}`;
    this.values[name] = value;
    return `\${${name}}`;
  }
}

function mayHoldSecret(address: string): boolean {
  const [path = "", query = ""] = address.replace(ADDRESS, "").split("?");
  const [host = "", ...segments] = path.split("/");
  return (
    host.includes("@") ||
    segments.some((segment) => RANDOM.test(segment)) ||
    [...new URLSearchParams(query)].some(([key, value]) => namesCredential(key) || RANDOM.test(value))
  );
}
