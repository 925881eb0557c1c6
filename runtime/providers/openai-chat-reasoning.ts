import { append, type Fields, isBlank, update } from "./fields.js";
import { VARIATIONS } from "./variations.js";

/**
 * Joins streamed `reasoning_details` by type and index: a signature vouches for the whole text, so the pieces are
 * refused. Other types, such as encrypted reasoning, arrive whole, even where they share an index.
 */
export function joinReasoning(pieces: readonly Fields[]): Fields[] {
  const details: Fields[] = [];
  const open = new Map<string, Fields>();
  for (const piece of pieces) {
    const field = VARIATIONS.reasoningPieces.find(({ type }) => type === piece.type)?.field;
    if (!field) {
      details.push(piece);
      continue;
    }
    const key = `${field} ${typeof piece.index === "number" ? piece.index : ""}`;
    const earlier = open.get(key);
    if (earlier && continues(earlier, piece, field)) {
      update(earlier, piece, field, ...["id", "signature"].filter((name) => isBlank(piece[name])));
      append(earlier, field, piece[field]);
    } else {
      const detail = { ...piece };
      open.set(key, detail);
      details.push(detail);
    }
  }
  return details;
}

/** Some servers give every block the index 0. Another id or signature, or text after a signed block, starts a new one. */
function continues(earlier: Fields, piece: Fields, field: string): boolean {
  const differs = (name: string): boolean =>
    !isBlank(earlier[name]) && !isBlank(piece[name]) && earlier[name] !== piece[name];
  const isSealed = !isBlank(earlier.signature) && Boolean(earlier[field]);
  return !differs("id") && !differs("signature") && !(isSealed && piece[field] && isBlank(piece.signature));
}
