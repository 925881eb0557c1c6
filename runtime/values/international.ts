// The ASCII forms of international addresses. Each is undefined for a text that has none.

/** Beyond ASCII, what RFC 3987 keeps out of an IRI. Private use is allowed in the query only. */
const NOT_IN_IRI =
  /[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Noncharacter_Code_Point}\ufff0-\ufffd]|^[^?]*\p{Co}|#[^#]*\p{Co}/u;
const NON_ASCII = /\P{ASCII}+/gu;
/** The letters, marks and digits of RFC 5892, its contextual signs, and dots. `URL` would take symbols too. */
const IDN_CHARACTERS =
  /^[\p{L}\p{Mn}\p{Mc}\p{Nd}\u00b7\u0375\u05f3\u05f4\u0f0b\u3007\u30fb\u3002\uff0e\uff61.\-\p{Join_Control}]+$/u;
const LONGEST_HOSTNAME = 253;
const MISPLACED_HYPHEN = /(?:^|\.)-|-(?:\.|$)/;

export function asciiIri(text: string): string | undefined {
  return NOT_IN_IRI.test(text) ? undefined : text.replace(NON_ASCII, encodeURIComponent);
}

export function asciiHostname(text: string): string | undefined {
  // Punycode takes quadratic time, and never makes a name shorter.
  if (text.length > LONGEST_HOSTNAME) return undefined;
  if (!IDN_CHARACTERS.test(text) || MISPLACED_HYPHEN.test(text)) return undefined;
  // Without a last label of letters, `URL` would read a name of digits as an IPv4 address.
  const url = `http://${text}.x`;
  return URL.canParse(url) ? new URL(url).hostname.slice(0, -".x".length) : undefined;
}

/** A mailbox has no ASCII form, but RFC 6531 allows other characters wherever a letter may stand. */
export function asciiEmail(text: string): string | undefined {
  const at = text.lastIndexOf("@");
  const host = at < 0 || /[\p{Cc}\p{Cs}]/u.test(text) ? undefined : asciiHostname(text.slice(at + 1));
  return host && `${text.slice(0, at).replace(NON_ASCII, "a")}@${host}`;
}
