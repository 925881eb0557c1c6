import { ProtocolError } from "@modelcontextprotocol/server";
import { describe, expect, test } from "vitest";
import { compileTools, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";
import { CLIENTS, connect, said, serveGateway, serveSession } from "./mcp-support.js";

const HALF = "😀"[0];
const OTHER_HALF = "𝒜"[0];
const MENDED = "\ufffd";
const string = { type: "string" };
const tree = { type: "array", items: { anyOf: [{ type: "integer" }, { $ref: "#" }] } };
const OUTPUTS = {
  list: [{ type: "array", items: object({ id: string }, ["id"]) }, [{ id: "a" }]],
  count: [{ type: "integer" }, 0],
  tree: [tree, [1, [2, []]]],
  found: [{ ...object({ id: string }), type: ["object", "null"] }, { id: "a" }],
  missing: [{ type: ["string", "null"] }, null],
};
const tools = await compileTools([
  ...Object.entries(OUTPUTS).map(([name, [output]]) => contract(name, { output })),
  contract("log", { output: string }),
  contract("anything"),
  contract("names", { output: { type: "object", additionalProperties: { type: "array", items: string } } }),
  contract("capture", {
    output: object({ title: string }),
    attachments: ["image/*", "audio/*", "application/pdf", "text/*"],
  }),
  contract("erase", {
    purpose: `Erases ${HALF}.`,
    idempotency: "idempotent_write",
    input: object({ text: { type: "string", description: `A text ${HALF}` } }),
  }),
]);

const base64 = (text) => Buffer.from(text, "latin1").toString("base64");

describe.each(CLIENTS)("the client %s", (kind) => {
  const isModern = kind === "v2 of 2026";
  const setUp = async (executors, options) =>
    connect(kind, await serveGateway(testGateway(tools, executors).gateway, options));

  test.each(Object.entries(OUTPUTS))(
    "gets %s, which is no object, with a schema",
    async (name, [, value]) => {
      const { call, tools: listed } = await setUp({ [name]: () => value });
      const { outputSchema } = listed.find((tool) => tool.name === name);
      const result = await call(name);
      expect(said(result)).toEqual(value);
      expect(result.structuredContent).toEqual(isModern ? value : { result: value });
      expect((isModern ? outputSchema : outputSchema.properties.result).type).toEqual(OUTPUTS[name][0].type);
    },
  );

  test("gets a text as it is, with nothing that would be shown in its place", async () => {
    const text = 'line "1"\nline 2';
    const { call, tools: listed } = await setUp({ log: () => text, anything: () => text });
    for (const name of ["log", "anything"]) {
      const { content, structuredContent } = await call(name);
      expect([content, structuredContent]).toEqual([[{ type: "text", text }], undefined]);
      expect(listed.find((tool) => tool.name === name)).not.toHaveProperty("outputSchema");
    }
  });

  test("gets each attachment as the content that fits it, and no structured content to hide them", async () => {
    const files = [
      { mediaType: "image/png", data: Buffer.from("png") },
      { mediaType: "audio/wav", data: base64("wav") },
      { mediaType: "application/pdf", data: base64("%PDF"), name: "a b/c.pdf" },
      { mediaType: "text/csv", data: Buffer.from("Köln,1") },
      { mediaType: "text/csv", data: base64("Köln,1") },
      { mediaType: "image/svg+xml", data: base64("<svg/>") },
    ];
    const capture = (_, ctx) => {
      for (const file of files.splice(0)) ctx.attach(file);
      return { title: "Home" };
    };
    const { call } = await setUp({ capture });
    const { content, structuredContent } = await call("capture");
    const resource = (mimeType, body, uri = expect.any(String)) => ({
      type: "resource",
      resource: { uri, mimeType, ...body },
    });
    expect([...content, structuredContent]).toEqual([
      { type: "text", text: '{"title":"Home"}' },
      { type: "image", mimeType: "image/png", data: base64("png") },
      { type: "audio", mimeType: "audio/wav", data: base64("wav") },
      resource("application/pdf", { blob: base64("%PDF") }, expect.stringMatching(/\/a%20b%2Fc\.pdf$/)),
      resource("text/csv", { text: "Köln,1" }),
      resource("text/csv", { blob: base64("Köln,1") }),
      resource("image/svg+xml", { text: "<svg/>" }),
      undefined,
    ]);
    expect(new Set(content.slice(3).map(({ resource }) => new URL(resource.uri).href)).size).toBe(4);
    expect((await call("capture")).structuredContent).toEqual({ title: "Home" });
  });

  test("never gets half a character, and loses no key by it", async () => {
    const names = { [`a${HALF}`]: [`😀${HALF}`], [`a${OTHER_HALF}`]: ["2"], [`a${MENDED}`]: ["3"] };
    const {
      call,
      client,
      tools: listed,
    } = await setUp({ names: () => names }, { name: HALF, instructions: HALF });
    const result = await call("names");
    expect(Object.values(result.structuredContent)).toEqual([[`😀${MENDED}`], ["2"], ["3"]]);
    expect(result.structuredContent[`a${MENDED}`]).toEqual(["3"]);

    const refusing = await setUp(
      {},
      {
        principal() {
          throw new ProtocolError(-32600, `Who is ${HALF}?`, { [HALF]: HALF });
        },
      },
    );
    const { message, data } = await refusing.call("names").catch((error) => error);
    expect([message, data]).toEqual([expect.stringContaining(`Who is ${MENDED}?`), { [MENDED]: MENDED }]);
    const refusal = await call("erase", { [HALF]: 1, text: [HALF] });
    const seen = [result, refusal, listed, client.getInstructions(), client.getServerVersion()];
    expect(JSON.stringify(seen)).not.toMatch(/\\ud[89a-f]/);
    expect(listed.find(({ name }) => name === "erase").description).toContain(`Erases ${MENDED}.`);
  });

  test("is asked a question without half a character", async () => {
    const { gateway } = testGateway(tools, {}, { authorize: () => "ask" });
    const questions = [];
    const onAsk = ({ message }) => {
      questions.push(message);
      return { action: "decline" };
    };
    const { call } = await connect(kind, await (isModern ? serveGateway : serveSession)(gateway), { onAsk });
    await call("erase", { text: HALF });
    expect(questions.map((question) => question.isWellFormed())).toEqual([true]);
  });
});
