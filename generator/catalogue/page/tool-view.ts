import fieldsTemplate from "../../../templates/catalogue/fields.html.hbs";
import toolTemplate from "../../../templates/catalogue/tool.html.hbs";
import { visible } from "../../diagnostics/visible.js";
import type { Field, ToolEntry, VersionEntry } from "../model.js";
import { changeOf, differencesHtml, marksOf } from "./changes-view.js";
import { edges, findingsOf } from "./data.js";
import { findingsHtml } from "./findings-view.js";
import { neighbourhoodHtml } from "./graph-view.js";
import { jsonHtml } from "./json.js";
import { distinct, linksHtml } from "./links-view.js";
import { providerHtml } from "./provider-view.js";
import { hrefOf, listHref, type Route } from "./route.js";
import { hasSensitive, othersOf } from "./search.js";
import { CLASSES, describePolicy, linkTo } from "./wording.js";

export function toolHtml(tool: ToolEntry, route: Route): string {
  const { name, policy, examples } = tool;
  const findings = findingsOf(tool);
  const mentions = edges.filter(({ from, to }) => to === name && from !== name);
  const links = edges.filter(({ from }) => from === name);
  const linkCount = distinct([...links, ...mentions]).length;
  const sections: [id: string, label: string, count?: number][] = [
    ["input", "Input"],
    ["output", "Output"],
    ["errors", "Errors", policy.errors.length],
    ["examples", "Examples", examples.length],
    ["model", "Model's view"],
    ["links", "Links", linkCount],
    ["versions", "Versions", tool.earlier.length + 1],
    ["findings", "Findings", findings.length],
  ];
  return toolTemplate({
    ...tool,
    ...schemasOf(tool),
    ...aboutOf(tool),
    class: policy.idempotency.class,
    className: CLASSES[policy.idempotency.class],
    approval: policy.approval === "required",
    marks: marksOf(name),
    change: changeOf(name),
    sensitive: hasSensitive(tool),
    sections: sections.map(([at, label, count]) => ({ href: hrefOf({ tool: name, at }), at, label, count })),
    hasUse: tool.useWhen.length + tool.notFor.length > 0 || tool.doesNotReturn,
    notFor: tool.notFor.map(({ case: text, use }) => ({ text, use: use && linkTo(use) })),
    policy: describePolicy(tool),
    errors: policy.errors,
    examples: examples.map(({ ask, input, output }) => ({
      ask,
      input: jsonHtml(input),
      output: output !== undefined && jsonHtml(output),
    })),
    model: providerHtml(tool, route),
    drawing: linkCount > 0 && neighbourhoodHtml(name, edges),
    links: links.length > 0 && linksHtml(links, name),
    mentions: mentions.length > 0 && linksHtml(mentions, name),
    versions: historyOf(tool),
    findings: findingsHtml(findings),
  });
}

function aboutOf(tool: ToolEntry): object {
  const { title, owner, deprecated, tags } = tool.metadata ?? {};
  const { backend } = tool;
  const deprecation = typeof deprecated === "string" && deprecated;
  const others = othersOf(tool).map(([key, value]) => ({ key: visible(key), value: jsonHtml(value) }));
  return {
    title,
    owner: owner && { owner, href: listHref({ owner }) },
    backend: backend && { ...backend, href: listHref({ backend: backend.name }) },
    deprecated,
    deprecation,
    others,
    tags: tags?.map((tag) => ({ tag, href: listHref({ tag }) })),
    hasAbout: deprecation || owner || backend || tags || others.length > 0,
  };
}

/** Newest first. */
function historyOf(tool: ToolEntry): object[] {
  return [tool, ...tool.earlier.toReversed()].map((entry) => ({
    version: entry.version,
    file: entry.file,
    differences: entry.differences && differencesHtml(entry.differences),
    old: entry !== tool && { purpose: entry.purpose, ...schemasOf(entry) },
  }));
}

function schemasOf({ input, output }: VersionEntry): { input: string; output: string } {
  const treeHtml = (root: Field, whenEmpty: string): string => {
    const summary = root.accepts ? `It may be ${root.accepts}.` : !root.fields && whenEmpty;
    return fieldsTemplate({ summary, root: linked(root) });
  };
  return {
    input: treeHtml(input, "It takes no arguments."),
    output: treeHtml(output ?? { accepts: "any JSON" }, "It is an empty object."),
  };
}

function linked(field: Field): object {
  return {
    ...field,
    from: field.from?.map(({ tool, path }) => ({ ...linkTo(tool), path })),
    fields: field.fields?.map(linked),
  };
}
