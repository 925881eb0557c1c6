import Handlebars from "handlebars";

/** Precompiles `.hbs` imports, for the build and for the tests. Only `.html.hbs` gets HTML escaping. */
export const handlebars = {
  name: "handlebars",
  transform: {
    filter: { id: /\.hbs$/ },
    handler(source, id) {
      const options = { noEscape: !id.endsWith(".html.hbs"), strict: true, knownHelpersOnly: true };
      const code = [
        'import Handlebars from "handlebars/runtime.js";',
        `export default Handlebars.template(${Handlebars.precompile(source, options)});`,
      ].join("\n");
      return { code, map: null, moduleType: "js" };
    },
  },
};
