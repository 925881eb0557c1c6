import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { createServer } from "node:net";
import { gzipSync } from "node:zlib";
import { BackendError, httpRequest } from "toolc/http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { brief, told } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { clientOf, gatewayTo, generated, json, raw, serve } from "./support.js";

const CLASSES = {
  read: "read_only",
  idempotent: "idempotent_write",
  repeatable: "repeatable_write",
  once: "non_idempotent_write",
  resent: { class: "non_idempotent_write", resend: true },
};
const fields = { "Idempotency-Key": { in: "header", from: "idempotencyKey" } };
const tool = (name, idempotency, more) =>
  contract(name, {
    idempotency,
    backend: { name: "api", request: idempotency === "read_only" ? "GET /a" : "POST /a", fields },
    ...more,
  });
const errors = { NO_SUCH: { status: 404, kind: "RESOURCE_NOT_FOUND", message: "There is none." } };
const tools = await generated(
  [
    ...Object.entries(CLASSES).flatMap(([name, idempotency]) => [
      tool(name, idempotency, { errors }),
      tool(`quick_${name}`, idempotency, { timeout: "200ms" }),
    ]),
  ],
  { maxBytes: 4096 },
);

const UNAVAILABLE = "failed BACKEND_UNAVAILABLE";
const UNKNOWN = "outcome_unknown OUTCOME_UNKNOWN";
const reset = (response) => response.socket.resetAndDestroy();
const cutOff = (response) => {
  response.writeHead(200, { "content-type": "application/json", "content-length": 100 });
  response.write("{", () => response.socket.end());
};
const row = (read, write, [reads, retried] = [3, 3]) => ({
  read: [read, reads],
  idempotent: [write, retried],
  resent: [write, retried],
  repeatable: [write, 1],
  once: [write, 1],
});
const LOST = row(UNAVAILABLE, UNKNOWN);
const UNCLEAR = row("failed EXECUTION_FAILED", UNKNOWN, [1, 1]);
const UNREADABLE = row("failed EXECUTION_FAILED", "succeeded", [1, 1]);
const refused = (code) => row(`failed ${code}`, `failed ${code}`, [1, 1]);

const TABLE = {
  200: [json(200), row("succeeded", "succeeded", [1, 1])],
  429: [json(429), row(UNAVAILABLE, UNAVAILABLE)],
  408: [json(408), LOST],
  500: [json(500), LOST],
  503: [json(503), LOST],
  "a reset": [reset, LOST],
  "an answer that is not HTTP": [(response) => response.socket.end("hello\r\n"), LOST],
  400: [json(400), refused("BACKEND_REFUSED")],
  401: [json(401), refused("BACKEND_REFUSED")],
  421: [json(421), refused("BACKEND_REFUSED")],
  "a declared 404": [json(404), refused("NO_SUCH")],
  303: [raw({ location: "/b" }, "", 303), UNCLEAR],
  307: [raw({ location: "/b" }, "", 307), UNCLEAR],
  "broken JSON": [raw({ "content-type": "application/json" }, "{"), UNREADABLE],
  "too much": [json(200, "a".repeat(5000)), UNREADABLE],
  "too much once unzipped": [raw({ "content-encoding": "gzip" }, gzipSync("a".repeat(1e6))), UNREADABLE],
  "a file that is not declared": [raw({ "content-type": "image/png" }, Buffer.from([0x89, 0])), UNREADABLE],
  "a 200 that is cut off": [cutOff, row(UNAVAILABLE, "succeeded", [3, 1])],
};

describe.each(Object.keys(CLASSES))("a tool that is %s", (name) => {
  test.each(Object.keys(TABLE))("ends as the table says after %s", async (what) => {
    const [answer, expected] = TABLE[what];
    const { url, requests } = await serve(answer);
    const outcome = await gatewayTo(url, tools).call(name);
    expect([brief(outcome), requests.length]).toEqual(expected[name]);
    expect(new Set(requests.map(({ headers }) => headers["idempotency-key"])).size).toBe(1);
  });

  test("changed nothing if the port is closed, or the TLS handshake fails", async () => {
    const [closed, plain] = [await serve(), await serve()];
    await closed.close();
    for (const url of [closed.url, plain.url.replace("http", "https")]) {
      const { call, errors } = gatewayTo(url, tools);
      expect(brief(await call(name))).toBe(UNAVAILABLE);
      expect(errors[0].message).toMatch(/^The backend api was not reached \(\w+\)\. Nothing was sent\.$/);
    }
    expect(plain.requests).toEqual([]);
  });

  test("ends as the table says after a timeout", async () => {
    const { url, requests } = await serve(() => vi.advanceTimersByTime(200));
    // Time passes only once the request has arrived, however busy the machine is.
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const outcome = await gatewayTo(url, tools).call(`quick_${name}`);
    const expected = row("failed TIMEOUT", UNKNOWN, [3, name === "resent" ? 3 : 1]);
    expect([brief(outcome), requests.length]).toEqual(expected[name]);
  });
});

describe("a write", () => {
  test("whose connection is never made has changed nothing", async () => {
    const silent = createServer((socket) => socket.resume().on("error", () => {}));
    await new Promise((resolve) => silent.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void silent.close());
    const { run } = clientOf(`https://127.0.0.1:${silent.address().port}`);
    await expect(run("POST /a", {}, { timeoutMs: 100 })).rejects.toMatchObject({ outcome: "unavailable" });
  });

  test("that is cancelled while its 200 is being read has succeeded", async () => {
    const controller = new AbortController();
    const { url } = await serve((response) => {
      response.on("close", () => (hasHungUp = true)).write("a");
    });
    let hasHungUp = false;
    const abort = () => setImmediate(() => controller.abort());
    subscribe("http.client.response.finish", abort);
    onTestFinished(() => void unsubscribe("http.client.response.finish", abort));
    await expect(httpRequest(controller, url, { method: "POST" })).rejects.toMatchObject({
      outcome: "unreadable",
    });
    await expect.poll(() => hasHungUp).toBe(true);
  });

  test("that may have gone through is not sent again when the model repeats it", async () => {
    const { url, requests } = await serve(reset, json(200));
    const { call } = gatewayTo(url, tools);
    expect(brief(await call("once"))).toBe(UNKNOWN);
    expect((await call("once")).state).not.toBe("succeeded");
    expect(requests).toHaveLength(1);
  });

  test("keeps its key after a 429, and tells the model how long to wait", async () => {
    const { url, requests } = await serve(json(429, {}, { "retry-after": "120" }), json(200));
    const { call } = gatewayTo(url, tools);
    expect((await call("once")).result).toContain("120");
    expect(brief(await call("once"))).toBe("succeeded");
    expect(requests[1].headers["idempotency-key"]).toBe(requests[0].headers["idempotency-key"]);
  });

  test.each([409, 429])("stays unknown if its resend gets a %i", async (status) => {
    const { url } = await serve(reset, json(status));
    expect(brief(await gatewayTo(url, tools).call("resent"))).toBe(UNKNOWN);
  });

  test("is not resent before a long Retry-After of a 503 has passed", async () => {
    const { url, requests } = await serve(json(503, {}, { "retry-after": "3600" }));
    expect(brief(await gatewayTo(url, tools).call("resent"))).toBe(UNKNOWN);
    expect(requests).toHaveLength(1);
  });

  test("never takes a connection that may be stale, as a read does", async () => {
    const seen = new Set();
    const { url } = await serve((response, { port }) => {
      const isStale = seen.has(port);
      seen.add(port);
      (isStale ? reset : json(200))(response);
    });
    const { call } = gatewayTo(url, tools);
    const outcomes = [await call("read"), await call("once"), await call("repeatable"), await call("read")];
    expect(outcomes.map(brief)).toEqual(Array(4).fill("succeeded"));
  });
});

describe("a refusal", () => {
  const failure = async (answer) =>
    clientOf((await serve(answer)).url)
      .run("GET /a")
      .catch((error) => error);

  test.each([
    [400, "INVALID_ARGUMENT"],
    [403, "INVALID_ARGUMENT"],
    [410, "RESOURCE_NOT_FOUND"],
    [409, "CONFLICT"],
  ])("with status %i is %s, and the task goes on", async (status, kind) => {
    const { url } = await serve(json(status, { message: "No." }), json(200));
    const { call } = gatewayTo(url, tools);
    const outcome = await call("once");
    expect(outcome.error.kind).toBe(kind);
    expect(told(outcome).details).toBe(`HTTP ${status}: {"message":"No."}`);
    expect(brief(await call("read"))).toBe("succeeded");
  });

  test("quotes the message of long JSON, and the text of a page", async () => {
    const long = await failure(json(422, { echo: "e".repeat(5000), stack: "at f", message: "Too late." }));
    expect(long.detail).toMatch(/^HTTP 422: \{"message":"Too late.","echo":"e+…$/);
    expect(long.detail.length).toBeLessThanOrEqual(1024);
    const page = `<html><style>${"p{}".repeat(999)}</style><!-- x --><h1>Bad &amp; wrong</h1>\n<p>Sorry</p>`;
    expect((await failure(raw({ "content-type": "text/html" }, page, 400))).detail).toBe(
      "HTTP 400: Bad & wrong Sorry",
    );
  });

  test.each([
    ["2", 2000],
    ["Wed, 21 Oct 2015 07:28:30 GMT", 30_000],
    ["Wed, 21 Oct 2015 07:00:00 GMT", 0],
    ["soon", undefined],
  ])("reads Retry-After: %s", async (value, expected) => {
    const headers = { "retry-after": value, date: "Wed, 21 Oct 2015 07:28:00 GMT" };
    expect((await failure(json(429, {}, headers))).retryAfterMs).toBe(expected);
  });
});

describe("httpRequest", () => {
  const POST = { method: "POST", json: { a: 1 } };
  const outcomeOf = async (name, answers, run) => {
    const { url, requests } = await serve(...answers);
    const executors = {
      [name]: { run: (_, ctx) => run((init, path = "/a") => httpRequest(ctx, url + path, init)) },
    };
    return Object.assign(await gatewayTo(url, tools, { executors }).call(name), { requests });
  };

  test.each(Object.keys(TABLE).filter((what) => !/much|file/.test(what)))(
    "gives a write the same end after %s",
    async (what) => {
      const outcome = await outcomeOf(
        "once",
        [TABLE[what][0]],
        async (request) => (await request(POST)).body,
      );
      expect([brief(outcome), outcome.requests.length]).toEqual(TABLE[what][1].once);
    },
  );

  test("sends JSON and forms, and returns the status, the headers and the body", async () => {
    const { url, requests } = await serve(json(201, { id: 7 }, { etag: "e" }));
    const ctx = { signal: new AbortController().signal };
    expect(await httpRequest(ctx, `${url}/a?b=1`, POST)).toMatchObject({
      status: 201,
      headers: { etag: "e" },
      body: { id: 7 },
    });
    await httpRequest(ctx, new URL(url), { method: "delete", body: new URLSearchParams({ a: "b c" }) });
    expect(requests).toMatchObject([
      { url: "/a?b=1", body: '{"a":1}', headers: { "content-type": "application/json" } },
      { method: "DELETE", body: "a=b+c", headers: { "content-type": expect.stringContaining("urlencoded") } },
    ]);
  });

  test.each([400, 429])("does not say that nothing changed when a %i follows a write", async (status) => {
    const outcome = await outcomeOf("once", [json(200), json(status)], async (request) => {
      await request(POST);
      await request();
    });
    expect(brief(outcome)).toBe(UNKNOWN);
  });

  test("does not say so while another write is under way", async () => {
    const answer = (response, { url }) => url === "/b" && json(400)(response);
    const outcome = await outcomeOf("once", [answer], (request) =>
      Promise.all([request(POST), request(POST, "/b")]),
    );
    expect(brief(outcome)).toBe(UNKNOWN);
  });

  test("says so after reads, and in a tool that only reads", async () => {
    const twice = (first) => async (request) => [await request(first), await request(POST)];
    for (const [name, first] of [
      ["once", {}],
      ["once", { ...POST, writes: false }],
      ["read", POST],
    ])
      expect(brief(await outcomeOf(name, [json(200), json(404)], twice(first)))).toBe("failed NO_SUCH");
  });

  test("does not take an unreadable answer to a GET for the write's success", async () => {
    const outcome = await outcomeOf("once", [json(200, "a".repeat(99))], (request) =>
      request({ maxBytes: 9 }),
    );
    expect(outcome.state).not.toBe("succeeded");
  });

  test.each([
    [{}, "/a/../b"],
    [{}, "/a/%2E%2e"],
    [{ headers: { "x-a": "a\r\nb: c" } }, "/a"],
    [{ headers: { Host: "other" } }, "/a"],
  ])("refuses %j to %s, and sends nothing", async (init, path) => {
    const outcome = await outcomeOf("once", [], (request) => request({ ...POST, ...init }, path));
    expect([brief(outcome), outcome.requests]).toEqual(["failed BACKEND_REFUSED", []]);
  });

  test("lets an executor throw a BackendError of its own", async () => {
    const outcome = await outcomeOf("once", [], () =>
      Promise.reject(new BackendError("unavailable", "Down.")),
    );
    expect(brief(outcome)).toBe(UNAVAILABLE);
  });
});
