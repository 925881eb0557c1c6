declare module "virtual:catalogue-page" {
  /** page/main.ts and all that it imports, bundled for a browser by scripts/catalogue-plugin.js. */
  export const script: string;
  export const styles: string;
}
