// Names are all that tells a credential from a region or an account's id. What they leave open counts as one.

const SECRET_WORD =
  /(^|_)(auth|authorization|authentication|bearer|cookie|jwt|pass|pat|pw|pwd|session|sig|webhook)(_|$)|(key|token|secret|passw(or)?d|passphrase|credential|signature)s?(_|$)/;
const PLAIN_ENDING =
  /(^|_)(id|sid|account|tenant|org|organi[sz]ation|project|workspace|team|user|username|login|email|name|host|hostname|domain|subdomain|server|port|url|uri|endpoint|region|zone|location|env|environment|stage|version|locale|lang|language|format|mode|level|agent|path|dir|directory|folder|file|root|home)$/;
/** Shorter values are flags and counts, unless their name says otherwise. */
const SHORTEST_UNNAMED = 8;

function wordsOf(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^A-Za-z\d]+/g, "_")
    .toLowerCase();
}

/** Whether a header, a parameter or a variable of this name holds a credential for certain. */
export function namesCredential(name: string): boolean {
  const words = wordsOf(name);
  if (/idempoten|(page|next|continuation|sync)_?token/.test(words)) return false;
  return SECRET_WORD.test(words) && (!PLAIN_ENDING.test(words) || /session_id$|webhook_ur[il]$/.test(words));
}

/** Whether a variable's value is to be hidden, given the variable's name and that of the setting which uses it. */
export function isCredential(value: string, variable: string, setting: string): boolean {
  if (namesCredential(variable) || namesCredential(setting)) return true;
  const isPlain = [variable, setting].some((name) => PLAIN_ENDING.test(wordsOf(name)));
  return !isPlain && value.length >= SHORTEST_UNNAMED;
}

/** The password and the keys in a URL. None for any other text. */
export function credentialsInUrl(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { password, searchParams } = new URL(text);
  const keys = [...searchParams].filter(([name]) => namesCredential(name)).map(([, value]) => value);
  return [password, ...keys].filter(Boolean);
}

/** A backend may echo a credential without its scheme, or only its password, or one of its cookies. */
export function partsOfCredential(value: string, name: string): string[] {
  if (name.toLowerCase() === "cookie" && /=[^=]/.test(value)) {
    const cookies = value
      .split(";")
      .map((cookie) => /^([^=]*)=?(.*)$/s.exec(cookie.trim()) as RegExpExecArray);
    return cookies.flatMap(([, key = "", text = ""]) =>
      namesCredential(key) || text.length >= SHORTEST_UNNAMED ? text : [],
    );
  }
  const [, scheme = "", rest = value] = /^\s*([A-Za-z-]+) +(\S{8,})\s*$/.exec(value) ?? [];
  if (scheme.toLowerCase() !== "basic") return [rest];
  const [username = "", ...password] = Buffer.from(rest, "base64").toString().split(":");
  return [rest, password.join(":").length > 1 ? password.join(":") : username];
}
