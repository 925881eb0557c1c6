import { hasFormat } from "../values/formats.js";
import { asciiHostname } from "../values/international.js";

interface Encoding {
  advice: string;
  encode(text: string): string | undefined;
}

/** What a URI cannot hold as it is: anything outside its own characters, and a `%` that starts no escape. */
const NEEDS_ESCAPE = /[^\w.~:/?#[\]@!$&'()*+,;=%\p{Cs}-]+|%(?![\dA-Fa-f]{2})/gu;
const HOST_IN_URI = /^([a-z][a-z\d+.-]*:\/\/(?:[^/?#@]*@)?)([^/?#:]+)/i;

const PERCENT: Encoding = {
  advice: "percent-encode spaces and characters outside ASCII, as UTF-8",
  encode: (text) =>
    text
      .replace(HOST_IN_URI, (_, start: string, host: string) => start + (asciiHostname(host) ?? host))
      .replace(NEEDS_ESCAPE, encodeURIComponent),
};
const PUNYCODE = "write the domain in ASCII, as Punycode";

/** A hint is worked out with no time limit, so there is none for a longer text, or for the slow `url`. */
const LONGEST_HINTED = 4096;

const ENCODINGS = new Map<string, Encoding>([
  ...["uri", "uri-reference", "iri", "iri-reference"].map((format) => [format, PERCENT] as const),
  ["hostname", { advice: PUNYCODE, encode: asciiHostname }],
  [
    "email",
    {
      advice: PUNYCODE,
      encode: (text) => text.replace(/(?<=@)[^@]+$/, (host) => asciiHostname(host) ?? host),
    },
  ],
]);

/** For an address that is right but for its encoding: what to do, and the text that would pass. */
export function encodingHint(format: string, text: string): { advice: string; encoded: string } | undefined {
  const encoding = text.length <= LONGEST_HINTED ? ENCODINGS.get(format) : undefined;
  const encoded = encoding?.encode(text);
  return encoding && encoded && hasFormat(format, encoded) ? { advice: encoding.advice, encoded } : undefined;
}
