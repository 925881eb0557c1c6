import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Writes a new file. Throws rather than replace one, even if it appeared a moment ago. */
export function createFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: "wx" });
}
