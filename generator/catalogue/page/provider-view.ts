import type { Json } from "../../../runtime/core/json.js";
import type { Provider, WireTool } from "../../../runtime/core/wire.js";
import { toolList } from "../../../runtime/values/tool-list.js";
import providersTemplate from "../../../templates/catalogue/providers.html.hbs";
import type { Shown, ToolEntry } from "../model.js";
import { catalogue } from "./data.js";
import { jsonHtml } from "./json.js";
import { hrefOf, type Route } from "./route.js";
import { figure } from "./wording.js";

/** Each provider's cost and strictness, and the chosen one's entry in a request. */
export function providerHtml(tool: ToolEntry, route: Route): string {
  const chosen = Math.max(0, catalogue.providers.indexOf(route.provider as Provider));
  const provider = catalogue.providers[chosen] as Provider;
  const { wire: indexes, strict, notes } = tool.shown[chosen] as Shown;
  const parts = Object.entries(indexes).map(([key, index]) => [key, tool.parts[index]]);
  const wire: WireTool = { ...Object.fromEntries(parts), strict };
  const [entry] = toolList(provider, [{ wire, write: false }]);
  const rows = tool.shown.map(({ tokens, strict }, index) => ({
    provider: catalogue.providers[index],
    href: hrefOf({ tool: tool.name, provider: catalogue.providers[index], at: "model" }),
    current: index === chosen,
    tokens: figure(tokens),
    strict,
    notStrict: strict === false,
  }));
  return providersTemplate({ rows, provider, notes, entry: jsonHtml(entry as Json) });
}
