// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how settings name a variable
import type { McpSettings } from "../../../runtime/core/backend-settings.js";
import { isCredential, namesCredential } from "../../../runtime/core/credentials.js";

const SWITCH = /^(true|false|on|off|yes|no|none|[01]?)$/i;
const SWITCH_OPTION = /^(no|use|with|enable|disable|skip|allow)-/;
const PATH = /^((\.{0,2}|~|[A-Za-z]:)[/\\][\w ./\\-]*|\.)$/;
/** Settings whose values are long, and would be hidden in results if they were taken for credentials. */
const SETTING = /^(accept|content-type|tz|(\w+_)?(timezone|model))$/i;
/** Such as `development` or `acme/website`. As variables they would be blanked out of ordinary results. */
const WORDS = /^[A-Za-z][a-z]{0,14}([-_./ ][A-Za-z][a-z]{0,14}){0,2}$/;
const ADDRESS = /^[a-z][a-z\d+.-]*:\/\//i;
/** A long run of letters and digits, as in a key. */
const RANDOM = /^(?=.*\d)(?=.*[a-z])[\w=-]{24,}$/i;
/** `password=a;`, `"apiKey": "a"` or `--token a`, as in a connection string, JSON or a command line. A label may start after any dot, so its length is bounded. */
const LABELLED =
  /(?<![\w${-])(?:--([\w-]+) +|-{0,2}([\w.-]{1,200})["']?(?:=|: *(?![/\d])))["']?(?:(?:Bearer|Basic|Token) +)?(?=((?<=")[^"]+|(?<=')[^']+|[^\s;&"']+))/gi;
const PASSWORD = /(?<=(?:^|[\s=/])[\w.%+${}-]*:)(?!\/\/)[^/@\s$]+(?=@)/g;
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
    if (value.includes("${")) return this.within(backend, value);
    if (SWITCH.test(value)) return value;
    if (!namesCredential(key)) {
      const inPlace = isSecretAddress(value) ? value : this.within(backend, value);
      if (inPlace !== value || isPlain(key, value) || (!prefix && WORDS.test(value))) return inPlace;
    }
    const name = prefix ? `${prefix}_${key.replace(/^authorization$/i, "token").replace(/^x-/i, "")}` : key;
    const scheme = SCHEME.exec(value)?.[0] ?? "";
    return scheme + this.variable(backend, name, value.slice(scheme.length));
  }

  /** Most arguments are no secret, so one is hidden only where its option's name or its own form says so. */
  private argument(backend: string, arg: string, before: string): string {
    if (arg.includes("${")) return this.within(backend, arg);
    const [, head = "", key = "", value = arg] = /^(-{0,2}([\w.-]+)(?:=|: *(?!\/\/)))(.+)$/s.exec(arg) ?? [];
    const option = /^--?([\w-]+)$/.exec(before)?.[1];
    if (option && !SWITCH_OPTION.test(option) && !/^(-|[.~]*\/)/.test(arg) && namesCredential(option))
      return this.named(backend, option, arg, backend);
    // A value with more words than a scheme and a key is a command line.
    if (namesCredential(key) && !/\s/.test(value.replace(SCHEME, "")))
      return head + this.named(backend, key, value, backend);
    if (isSecretAddress(value)) return head + this.address(backend, value);
    const inPlace = this.within(backend, arg);
    if (inPlace !== arg) return inPlace;
    const isKey = RANDOM.test(value) && /[a-z\d]{16}|^[a-f\d-]+$/i.test(value);
    return isKey ? head + this.variable(backend, `${backend}_${key || option || "key"}`, value) : arg;
  }

  /** An address that holds a credential is one as a whole. */
  private address(backend: string, url: string): string {
    return !url.includes("${") && mayHoldSecret(url) ? this.variable(backend, `${backend}_url`, url) : url;
  }

  /** A text of several parts, with a variable for each credential in it. */
  private within(backend: string, text: string): string {
    let [hidden, end] = ["", 0];
    for (const { 0: label, 1: option, 2: name = option ?? "", 3: value = "", index } of text.matchAll(
      LABELLED,
    )) {
      const isSetting =
        SWITCH.test(value) || PATH.test(value) || /^-|\$\{/.test(value) || SWITCH_OPTION.test(name);
      if (index < end || isSetting || !namesCredential(name)) continue;
      hidden += text.slice(end, index) + label + this.variable(backend, `${backend}_${name}`, value);
      end = index + label.length + value.length;
    }
    // An image's tag or a package's version, as in `app:1@sha256:...` and `npm:app@2`, is no password.
    const whole = hidden + text.slice(end);
    return /@(sha256:|latest|[\^~]?\d[\w.-]*$)/.test(whole) && !ADDRESS.test(whole)
      ? whole
      : whole.replace(PASSWORD, (found) => this.variable(backend, `${backend}_password`, found));
  }

  /** Two servers may have different values under one name. */
  private variable(backend: string, written: string, value: string): string {
    const base = /^[A-Z_][A-Z\d_]*$/.test(written) ? written : variableName(written);
    let name = base;
    const prefix = `${variableName(backend)}_`;
    for (let number = 1; (this.values[name] ?? value) !== value; number++)
      name = `${base.startsWith(prefix) ? "" : prefix}${base}${number > 1 ? `_${number}` : ""}`;
    this.values[name] = value;
    return `\${${name}}`;
  }
}

/** Whether the value of a variable or a header is evidently no credential. */
function isPlain(key: string, value: string): boolean {
  if (ADDRESS.test(value)) return !mayHoldSecret(value);
  if (value.split("/").some((part) => RANDOM.test(part))) return false;
  if (PATH.test(value) || SETTING.test(key)) return true;
  return !isCredential(value, key, key) && /^[\w .,@/-]*$/.test(value);
}

function isSecretAddress(text: string): boolean {
  return ADDRESS.test(text) && mayHoldSecret(text);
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
