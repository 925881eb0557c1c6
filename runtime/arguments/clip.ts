const ELLIPSIS = "…";

/** The bytes that a text takes between the quotes of a JSON string. */
function bytesInJson(text: string): number {
  return Buffer.byteLength(JSON.stringify(text)) - 2;
}

/** Shortens a text to `maxBytes` inside a JSON string, between characters, and marks the cut. */
export function clip(text: string, maxBytes: number): string {
  if (text.length <= maxBytes && bytesInJson(text) <= maxBytes) return text;
  let room = maxBytes - bytesInJson(ELLIPSIS);
  let start = "";
  for (const character of text) {
    room -= bytesInJson(character);
    if (room < 0) break;
    start += character;
  }
  return start + ELLIPSIS;
}

/** Shortens a path from its start, since its end names the field. */
export function clipStart(text: string, maxBytes: number): string {
  const reverse = (part: string): string => [...part].reverse().join("");
  return reverse(clip(reverse(text.slice(-maxBytes - 1)), maxBytes));
}
