import { isMap, parseAllDocuments, parseDocument, stringify } from "yaml";
import { childOf, type Json } from "../../runtime/core/json.js";
import { jsonEqual } from "../../runtime/values/canonical.js";
import type { BackendSettings } from "../config/backends.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { SourceFile } from "../load/source-file.js";

type Backends = Readonly<Record<string, BackendSettings>>;

/** The text of `toolc.yaml` with these backends too. Its comments and line endings stay. */
export function withBackends(source: SourceFile, backends: Backends): string {
  const { file, text, parsed } = source;
  const edited = edit(text.replace(/\r\n?/g, "\n"), backends);
  // Through an alias or a merge key, an edit may change other settings, or hide the backends that are there.
  const all = { ...(childOf(parsed.value, "backends") as object), ...backends };
  const expected: Json = JSON.parse(JSON.stringify({ ...(parsed.value as object), backends: all }));
  const got = edited === undefined ? undefined : new SourceFile(file, edited).parsed.value;
  if (edited !== undefined && got !== undefined && jsonEqual(got, expected))
    return edited.replaceAll("\n", /\r\n?/.exec(text)?.[0] ?? "\n");
  throw new UsageError(
    `${file} cannot be edited without changing what it says, as where \`backends\` comes from an alias. Add this to its \`backends\`, and import again:\n${stringify(backends).trimEnd()}`,
  );
}

function edit(text: string, backends: Backends): string | undefined {
  // The loader passes over a stray `---`, which starts an empty document.
  const all = parseAllDocuments(text);
  const index = Math.max(
    all.findIndex(({ contents }) => isMap(contents)),
    0,
  );
  const document = all[index] ?? parseDocument(text);
  const head = text.slice(0, all[index - 1]?.range[2] ?? 0);
  const tail = text.slice(all[index + 1]?.range[0] ?? text.length);
  if (document.errors.length > 0) return undefined;
  if (!isMap(document.contents)) document.contents = document.createNode({}) as never;
  if (!document.get("backends")) document.set("backends", document.createNode({}));
  if (!isMap(document.get("backends"))) return undefined;
  for (const [name, settings] of Object.entries(backends))
    document.setIn(["backends", name], document.createNode(settings));
  return head + document.toString({ lineWidth: 0, flowCollectionPadding: false }) + tail;
}
