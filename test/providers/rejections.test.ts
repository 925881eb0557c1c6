import { importTools } from "toolc";
import { scriptedResponse } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { corpus, readCorpusLines } from "../support/corpus.js";
import { faultsOfAnthropicRequest, faultsOfTool } from "../support/dialect-checker.js";
import { testGateway } from "../support/gateway.js";
import { contract, tempProject } from "../support/project.js";
import { bodyOf, refusalOf } from "../support/provider-rules.js";
import { compileProject, compileWith } from "./compile.js";

const toolsOf = ({ request }) => request.tools ?? request.toolConfig?.tools ?? [];
const isForced = ({ request: { tool_choice: choice } }) => choice !== undefined && choice !== "auto";

/** The row's tools through `import` and `generate`. */
async function importRow(row, rules = {}) {
  const root = tempProject({ "tools.json": toolsOf(row), "toolc.yaml": { rules, tests: false } });
  const { written, diagnostics } = await importTools({ root, file: "tools.json" });
  return written.length > 0 ? compileProject(root) : { diagnostics };
}

/** A row that forced a call has its first tool required. */
async function requestFor(row, tools, forced = isForced(row)) {
  const policy = forced ? { require: Object.keys(tools).slice(0, 1) } : "auto";
  const { request } = await testGateway(tools).open("t", {
    provider: row.protocol,
    policy,
    trace: { model: row.model },
  });
  expect(refusalOf(row.protocol, bodyOf(row.protocol, [], request))).toBeUndefined();
  return request;
}

async function fitsStrictMode(row) {
  const request = await requestFor(row, (await importRow(row)).tools);
  expect(request.tools.length).toBe(toolsOf(row).length);
  expect(faultsOfAnthropicRequest(toolsOf(row))).not.toEqual([]);
  expect(faultsOfAnthropicRequest(request.tools)).toEqual([]);
}

/** Either the request is legal, or there is none, and `import` has said why. */
async function hasLegalSchemas(row) {
  const { tools, diagnostics } = await importRow(row);
  if (!tools) return expect(diagnostics.map(({ code }) => code)).toContain("not-imported");
  const request = await requestFor(row, tools);
  const faults = (tool) => faultsOfTool("anthropic", { ...tool, schema: tool.input_schema });
  expect(request.tools.flatMap(faults)).toEqual([]);
  expect(request.tool_choice).toEqual({ type: "auto" });
}

/** A call is forced only if the task requires one, and not even then for a model that refuses it. */
async function forcesNoCall(row) {
  expect((await requestFor(row, (await importRow(row)).tools, false)).tool_choice).toBe("auto");
  if (/not support/.test(JSON.stringify(row.error)))
    expect((await requestFor(row, (await importRow(row)).tools)).tool_choice).toBe("auto");
}

const MEDIA_TYPES = ["image/png", "application/pdf", "audio/mpeg", "audio/wav", "video/mp4"];

/** The next request after the row's model has called a tool that attaches a file of each kind. */
const lacksPart = (refused) => async (row) => {
  const { tools } = await compileWith([contract("get_file", { attachments: MEDIA_TYPES })]);
  const get_file = (_, ctx) => {
    for (const mediaType of MEDIA_TYPES) ctx.attach({ mediaType, data: Buffer.from("bytes") });
    return {};
  };
  const task = await testGateway(tools, { get_file }).open("t", { provider: row.protocol });
  const response = scriptedResponse(row.protocol, { calls: [{ name: "get_file", arguments: {} }] });
  const { calls, messages } = await task.handle({ ...response, model: row.model, modelVersion: row.model });
  expect(calls[0].attachments).toHaveLength(MEDIA_TYPES.length);
  expect(JSON.stringify(messages)).not.toMatch(refused);
};

/** No request could have avoided it. The row's tools still make a legal one. */
async function isLegal(row) {
  if (toolsOf(row).length > 0) await requestFor(row, (await importRow(row)).tools);
  else expect(JSON.stringify(row.error)).toContain(row.model);
}

const KINDS = [
  ["past a limit of strict mode", /too many (strict|optional|parameters)|too complex/i, fitsStrictMode],
  ["a schema that is refused", /tools\.\d+\.custom/, hasLegalSchemas],
  ["a forced choice", /not support this tool_choice|Tool choice is required/, forcesNoCall],
  ["a file by its address", /Cannot fetch content|s3Uri/, lacksPart(/file_?uri|s3/i)],
  ["a file in S3, in other words", /extraneous key \[toolResult\]|document\.source\.type/, lacksPart(/s3/i)],
  ["a video", /video content block/, lacksPart(/"video":/)],
  [
    "a sound",
    /either text or image_url|file type you uploaded|MIME type 'audio/,
    lacksPart(/input_audio|data:audio/),
  ],
  ["anything but text", /unknown variant .* expected `text`/, lacksPart(/"type":"(?!text|function)/)],
  ["unavoidable: the model broke a legal schema", /Tool call validation failed/, isLegal],
  [
    "unavoidable: the application names the model",
    /supported API model names|is not found|model_not_found/,
    isLegal,
  ],
];

describe.runIf(corpus)("a request that a provider refused", () => {
  const rows = (corpus ? readCorpusLines("rejections.jsonl") : []).map((row, index) => {
    const kinds = KINDS.filter(([, message]) => message.test(JSON.stringify(row.error)));
    return [index + 1, kinds.map(([kind]) => kind).join() || "not classed", row, kinds];
  });

  test.each(rows)("is not toolc's: line %i, %s", async (_line, _kind, row, kinds) => {
    expect(kinds).toHaveLength(1);
    await kinds[0][2](row);
  });
});
