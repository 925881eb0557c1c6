import { parseDocument } from "yaml";
import type { BackendSettings } from "../config/backends.js";

/** The text of `toolc.yaml` with these backends too. Its comments and line endings stay. */
export function withBackends(text: string, backends: Readonly<Record<string, BackendSettings>>): string {
  const document = parseDocument(text);
  if (!document.get("backends")) document.set("backends", document.createNode({}));
  for (const [name, settings] of Object.entries(backends))
    document.setIn(["backends", name], document.createNode(settings));
  const written = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return text.includes("\r\n") ? written.replace(/\r?\n/g, "\r\n") : written;
}
