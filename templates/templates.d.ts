declare module "*.hbs" {
  /** A precompiled template. It only lays out: every value is computed and escaped beforehand. */
  const render: (values: object) => string;
  export default render;
}
