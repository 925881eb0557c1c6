import { basename, dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { childOf } from "../../runtime/core/json.js";
import { findUp } from "../config/find-up.js";
import { Sources } from "../load/sources.js";

/** The files that make a folder a package which runs `main`. `toolc` is where npm is to get toolc, if that is known. */
export function packageFiles(main: string, toolc: string | undefined): [file: string, text: string][] {
  const manifest = {
    private: true,
    type: "module",
    scripts: { start: `tsx ${main}`, generate: "toolc generate", typecheck: "tsc", test: "vitest run" },
    dependencies: { toolc },
    devDependencies: { "@types/node": "^22.0.0", tsx: "^4.23.0", typescript: "^6.0.0", vitest: "^4.1.0" },
  };
  const compilerOptions = {
    target: "es2023",
    module: "nodenext",
    types: ["node"],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  };
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  return [
    ["package.json", json(manifest)],
    ["tsconfig.json", json({ compilerOptions })],
    [".gitignore", "node_modules\nledger.db*\n"],
  ];
}

/**
 * The tarball, git URL or range that this copy of toolc was installed from, as npx or a project recorded it.
 * toolc is not on npm, so its bare name could bring somebody else's package.
 */
export function ownSource(): string | undefined {
  const sources = new Sources(dirname(fileURLToPath(import.meta.url)));
  const [own] = findUp(sources, ".", ["package.json"]);
  const modules = resolve(sources.root, own ?? "", "../..");
  if (basename(modules) !== "node_modules") return undefined;
  const installer = dirname(modules);
  const source = childOf(
    childOf(new Sources(installer).open("package.json").parsed.value, "dependencies"),
    "toolc",
  );
  if (typeof source !== "string") return undefined;
  return source.replace(/^file:(.*)/s, (_, path: string) => `file:${resolve(installer, path)}`);
}
