import type { HttpSettings, McpSettings, PythonSettings } from "../../runtime/core/backend-settings.js";
import { VARIABLE } from "../../runtime/core/variables.js";
import { canonicalJson } from "../../runtime/values/canonical.js";
import { digest } from "../cache/digest.js";
import type { Shape } from "../load/check-shape.js";
import { list, map, mapping, text } from "../load/shapes.js";

const SERVER_DIGEST_LENGTH = 12;

export type BackendSettings = HttpSettings | McpSettings | PythonSettings;

export function isHttp(settings: BackendSettings): settings is HttpSettings {
  return "url" in settings;
}

export function kindOf(settings: BackendSettings): "http" | "mcp" | "python" {
  return isHttp(settings) ? "http" : "python" in settings ? "python" : "mcp";
}

const anyText = (description: string): Shape => ({ description, type: "string" });

export const BACKEND_NAME = {
  pattern: "^[A-Za-z][A-Za-z0-9_-]{0,63}$",
  patternErrorMessage: "a name such as payments: a letter, then letters, digits, `_` or `-`",
};

export const BACKENDS_FORMAT: Shape = {
  ...map(
    "The services that carry out tools, by name. Write each secret as a variable.",
    mapping("An HTTP API (url), an MCP server (command or mcp), or executors in Python (python).", [], {
      url: text("The address under which an HTTP API's paths lie."),
      headers: map("Sent with every request.", anyText("A header's value.")),
      query: map("Added to every request's query.", anyText("A parameter's value.")),
      basic: mapping("HTTP basic authentication.", ["username", "password"], {
        username: anyText("The user's name."),
        password: anyText("The password."),
      }),
      oauth: mapping("OAuth 2's client credentials grant.", ["tokenUrl", "clientId", "clientSecret"], {
        tokenUrl: text("Where tokens come from."),
        clientId: text("The client's id."),
        clientSecret: text("The client's secret."),
        scopes: list("The scopes to ask for.", text("One scope.")),
      }),
      maxBytes: { description: "The most that is read of an answer.", type: "integer", minimum: 1 },
      command: text("The program of an MCP server that speaks over stdio."),
      args: list("Its arguments.", anyText("One argument.")),
      env: map("Its environment variables.", anyText("A variable's value.")),
      cwd: text("The folder that it starts in."),
      mcp: text("The address of an MCP server that speaks over HTTP."),
      python: text("The folder of the executors in Python."),
      interpreter: text(
        "The Python that runs them. Default: that of .venv in their folder, or else python3.",
      ),
    }),
  ),
  propertyNames: BACKEND_NAME,
};

export { checkBackends } from "./check-backends.js";

/** Equal for settings that reach one server in one way, whatever their variables are called or their scopes are. */
export function serverOf(settings: BackendSettings): string {
  const text = JSON.stringify(settings, (key, value) => (key === "scopes" ? undefined : value));
  return digest(canonicalJson(JSON.parse(text.replace(VARIABLE, "$")))).slice(0, SERVER_DIGEST_LENGTH);
}
