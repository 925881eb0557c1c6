import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { mcpServer } from "toolc/mcp";
import { expect, test } from "vitest";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract, tempDirectory } from "../support/project.js";
import { object } from "../support/schemas.js";
import { listen } from "./mcp-support.js";

// The official suite, against the tools that its scenarios ask for. What is known to fail is listed beside this file.

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const SUITE = pathOf("../../node_modules/@modelcontextprotocol/conformance/dist/index.js");
/** The suite imports `globSync` from `node:fs`. */
const canRun = Number.parseInt(process.versions.node, 10) >= 22;

const MUST_PASS = [
  "simple-text",
  "image",
  "audio",
  "embedded-resource",
  "mixed-content",
  "error",
  "with-progress",
]
  .map((name) => `tools-call-${name}`)
  .concat("tools-list");

const image = {
  mediaType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==",
};
const sound = {
  mediaType: "audio/wav",
  data: "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQIAAAAAAA==",
};
const note = { mediaType: "text/plain", data: Buffer.from("A note."), name: "note.txt" };

const attaching = (...files) => [
  { output: { type: "string" }, attachments: files.map(({ mediaType }) => mediaType) },
  (_, ctx) => {
    for (const file of files) ctx.attach(file);
    return "Attached.";
  },
];

const asking = [
  { approval: "required", idempotency: "idempotent_write", output: { type: "string" } },
  () => "Approved.",
];

/** By name: the contract's keys, and the executor. */
const TOOLS = {
  test_simple_text: [{ output: { type: "string" } }, () => "A simple text."],
  test_image_content: attaching(image),
  test_audio_content: attaching(sound),
  test_embedded_resource: attaching(note),
  test_multiple_content_types: attaching(image, note),
  test_error_handling: [
    { errors: { REFUSED: { kind: "CONFLICT", message: "This tool always fails." } } },
    (_, ctx) => ctx.fail("REFUSED"),
  ],
  test_tool_with_progress: [
    { output: { type: "string" } },
    async (_, ctx) => {
      for (const progress of [0, 50, 100]) {
        ctx.progress({ progress, total: 100 });
        await sleep(50);
      }
      return "Done.";
    },
  ],
  test_input_required_result_elicitation: asking,
  test_input_required_result_tampered_state: asking,
  test_streaming_elicitation: asking,
  test_logging_tool: [{}, () => ({})],
  test_with_header: [{ input: object({ region: { type: "string", "x-mcp-header": "Region" } }) }, () => ({})],
};

/** As docs/reference/mcp.md has it: sessions for the older revision, behind the SDK's check of the host. */
async function serve() {
  const entries = Object.entries(TOOLS);
  const tools = await compileTools(entries.map(([name, [keys]]) => contract(name, keys)));
  const { gateway } = testGateway(tools, Object.fromEntries(entries.map(([name, [, run]]) => [name, run])));
  const makeServer = () => mcpServer(gateway, { principal: () => ({ id: "suite" }), approver: "caller" });
  const handler = createMcpHandler(makeServer);
  const sessions = new Map();
  return listen(async (request) => {
    const refusal = hostHeaderValidationResponse(request, localhostAllowedHostnames());
    if (refusal) return refusal;
    if (!(await isLegacyRequest(request))) return handler.fetch(request);
    const session = request.headers.get("mcp-session-id");
    if (session) return sessions.get(session)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: (id) => sessions.delete(id),
    });
    await makeServer().connect(transport);
    return transport.handleRequest(request);
  });
}

test.runIf(canRun).each(["2025-11-25", "2026-07-28"])(
  "on %s, the conformance suite fails exactly the scenarios that are listed",
  async (revision) => {
    const { url } = await serve();
    const known = pathOf(`mcp-conformance/${revision}.yaml`);
    const args = [
      "--url",
      url.href,
      "--suite",
      "all",
      "--spec-version",
      revision,
      "--expected-failures",
      known,
    ];
    const { error, output } = await new Promise((resolve) =>
      execFile(
        process.execPath,
        [SUITE, "server", ...args],
        { cwd: tempDirectory() },
        (error, stdout, stderr) => resolve({ error, output: stdout + stderr }),
      ),
    );
    expect(error?.code, output.slice(output.indexOf("=== SUMMARY"))).toBeUndefined();
    for (const scenario of MUST_PASS)
      expect(output).toMatch(new RegExp(`✓ ${scenario}: [1-9]\\d* passed, 0 failed`));
  },
);
