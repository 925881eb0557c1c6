/** Node's modules for files. They are not imported, so that a bundle for a platform without them still loads. */
export function fileModules(): { fs: typeof import("node:fs"); path: typeof import("node:path") } {
  return { fs: process.getBuiltinModule("node:fs"), path: process.getBuiltinModule("node:path") };
}

export function isOnWorkers(): boolean {
  return globalThis.navigator?.userAgent === "Cloudflare-Workers";
}

/** Workers may have a `node:fs`, but it forgets what was written when the request ends. */
export function checkKeepsFiles(remedy: string): void {
  if (isOnWorkers()) throw new TypeError(`Cloudflare Workers keep no files. ${remedy}`);
}
