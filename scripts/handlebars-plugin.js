import Handlebars from "handlebars";

/** Precompiles `.hbs` imports, for the build and for the tests. Only `.html.hbs` gets HTML escaping. */
export const handlebars = {
  name: "handlebars",
  transform: {
    filter: { id: /\.hbs$/ },
    handler(source, id) {
      const isHtml = id.endsWith(".html.hbs");
      // Indenting a partial would indent the lines of the users' text in it too.
      const options = { noEscape: !isHtml, preventIndent: isHtml, strict: true, knownHelpersOnly: true };
      const code = [
        'import Handlebars from "handlebars/runtime.js";',
        `export default Handlebars.template(${Handlebars.precompile(source, options)});`,
      ].join("\n");
      return { code, map: null, moduleType: "js" };
    },
  },
};
