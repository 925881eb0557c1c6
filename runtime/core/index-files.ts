const EXTENSIONS = ["ts", "mts", "tsx", "js", "mjs"];

/** The files that may be a folder's index, in the order that they are tried. */
export function indexFilesOf(folder: string): string[] {
  return [`${folder}/index`, folder].flatMap((stem) => EXTENSIONS.map((extension) => `${stem}.${extension}`));
}
