import type { JsonObject } from "../../runtime/core/json.js";
import type { Shape } from "../load/check-shape.js";
import { choice, either, list, map, mapping, text } from "../load/shapes.js";

/** The tools that a caller may list and call: those with any of the tags, or all. */
export type Tags = readonly string[] | "all";

export interface TokenSettings {
  /** One `${VARIABLE}`. */
  token: string;
  principal: string;
  tags: Tags;
  context?: JsonObject;
}

export interface JwtSettings {
  issuer: string;
  audience: string;
  jwks?: string;
  tags?: Tags;
  tagsClaim?: string;
  /** The claim that gives each path of the context. */
  context?: Record<string, string>;
}

/** `serve` in `toolc.yaml`. Any text may hold a `${VARIABLE}`. */
export interface ServeSettings {
  url?: string;
  hosts?: string[];
  origins?: string[];
  maxBytes?: number;
  tokens?: TokenSettings[];
  jwt?: JwtSettings;
}

const tags = (description: string): Shape =>
  either(
    description,
    list("The tools with any of these tags.", text("A tag.")),
    choice("Every tool.", ["all"]),
  );

const hostNames = (description: string): Shape =>
  list(description, {
    description: "A host's name or address.",
    type: "string",
    pattern: "^([\\w.{}$-]+|\\[[\\dA-Fa-f:]+\\])$",
    patternErrorMessage: "a name such as tools.example.com, with no scheme, port or *",
  });

export const SERVE_FORMAT = mapping("Who may call `toolc serve --http`.", [], {
  url: text("The address at which clients reach the server, if it is behind a proxy."),
  hosts: hostNames("The names that the Host header may have, besides loopback's and that of `url`."),
  origins: hostNames("The hosts whose web pages may call, besides loopback."),
  maxBytes: { description: "The most that is read of a request's body.", type: "integer", minimum: 1 },
  tokens: list(
    "Static bearer tokens.",
    mapping("One token, and what it gives.", ["token", "principal", "tags"], {
      token: {
        description: "The environment variable that holds the token.",
        type: "string",
        pattern: "^\\$\\{[A-Za-z_]\\w*\\}$",
        patternErrorMessage: `one variable, such as \${SUPPORT_TOKEN}`,
      },
      principal: text("Who its holder is."),
      tags: tags("The tools that it may list and call."),
      context: map("The context of its calls.", { description: "A value." }),
    }),
  ),
  jwt: mapping("Accepts an issuer's JWTs. The claim `sub` is the principal.", ["issuer", "audience"], {
    issuer: text("The issuer's URL, exactly as the claim `iss` has it."),
    audience: text("What the claim `aud` must hold."),
    jwks: text("The URL of the issuer's keys. Default: what its metadata says."),
    tagsClaim: { ...text("The claim that lists a token's tags."), default: "scope" },
    tags: tags("The tools that every token may list and call, whatever its own tags."),
    context: map("The context of a token's calls.", text("The claim that gives the value.")),
  }),
});
