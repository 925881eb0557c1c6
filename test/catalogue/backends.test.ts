import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { shownRequest } from "../../generator/breaking/target.js";
import { contract } from "../support/project.js";
import {
  catalogueOf,
  dataIn,
  describeInChromium,
  listed,
  overflow,
  projectOf,
  SCREENS,
  tabTo,
  textOf,
} from "./support.js";

/** Every value that must stay out of the page starts with `secret`. */
function filesWith(secret) {
  const refund = (version) =>
    contract("refund", {
      version,
      owner: "Payments",
      formerly: ["pay_back"],
      input: { type: "object", required: ["id"], properties: { id: { type: "string" } } },
      backend: {
        name: "billing",
        request: `GET /refunds?key=${secret}-query-${version}&id={id}`,
        fields: { "X-Key": { in: "header", value: `${secret}-fixed-${version}` } },
      },
    });
  return {
    "toolc.yaml": {
      backends: {
        billing: {
          url: `https://billing.test/${secret}-path`,
          headers: { "X-Team": `${secret}-header`, "X-Token": `\${TOKEN}` },
        },
        files: { command: "files", args: [`${secret}-argument`], env: { MODE: `${secret}-env` } },
        tracker: { mcp: `https://tracker.test/${secret}-path` },
      },
    },
    "contracts/refund/v1.yaml": refund(1),
    "contracts/refund/v2.yaml": refund(2),
    "contracts/read.yaml": contract("read", {
      owner: "Platform",
      backend: { name: "files", tool: "fs.open" },
    }),
    "contracts/track.yaml": contract("track", { owner: "Platform", backend: { name: "tracker" } }),
  };
}

const root = projectOf(filesWith("canary"));
const file = await catalogueOf(root);

test("names each backend, its kind and what is called there", () => {
  expect(dataIn(file).tools.map(({ backend }) => backend)).toEqual([
    { name: "files", kind: "MCP server over stdio", tool: "fs.open" },
    { name: "billing", kind: "HTTP API", request: "GET /refunds?key=…&id={id}" },
    { name: "tracker", kind: "MCP server over HTTP", tool: "track" },
  ]);
});

test("holds no setting and no fixed value of a backend, even where it tells that one changed", async () => {
  vi.stubEnv("TOKEN", "canary-variable");
  const compared = await catalogueOf(root, { against: projectOf(filesWith("canary-before")) });
  vi.unstubAllEnvs();
  expect(readFileSync(compared, "utf8").match(/canary[\w-]*|\w+\.test\//g)).toBeNull();
  const { tools, comparison } = dataIn(compared);
  for (const { differences } of [tools[1], comparison.changes.find(({ name }) => name === "refund")])
    expect(JSON.stringify(differences)).toMatch(/X-Key` has another fixed value/);
});

test.each([
  ["GET /a?canary", "GET /a?…"],
  ["GET /a?canary==&b=canary{id}&id={id}", "GET /a?…&b=…&id={id}"],
  ["GET /a;session=canary/{id}", "GET /a;session=…/{id}"],
  ["GET /hooks/canary0Zk31XbQ77aa/{id}", "GET /hooks/…/{id}"],
  ["GET /2010-04-01/IncomingPhoneNumbers/{id}.json", "GET /2010-04-01/IncomingPhoneNumbers/{id}.json"],
])("the request %s is shown as %s", (request, shown) => {
  expect(shownRequest(request)).toBe(shown);
});

describeInChromium("backends, owners and former names in the catalogue", (open) => {
  test.each([
    ["q=billing", ["refund"]],
    ["q=GET+/refunds", ["refund"]],
    ["q=fs.open", ["read"]],
    ["q=payBack", ["refund"]],
    ["backend=tracker", ["track"]],
    ["owner=Platform&backend=files", ["read"]],
    ["owner=Nobody", []],
  ])("are found by %s", async (fragment, tools) => {
    expect(await listed(await open(file, fragment))).toEqual(tools);
  });

  test("a link by a former name opens the tool, and becomes a link by its name", async () => {
    const page = await open(file, "tool=pay_back&at=about");
    expect(await textOf(page, "main > header")).toMatch(/^refund .*Formerly pay_back/);
    expect(await textOf(page, "#about dl")).toBe(
      "Owner Payments Backend billing HTTP API Request GET /refunds?key=…&id={id}",
    );
    expect(page.url()).toContain("#tool=refund");
  });

  test.each(SCREENS)("an owner lists its tools on %s, by keyboard", async (_, screen) => {
    const page = await open(file, "tool=read&q=read", screen);
    await tabTo(page, "#about a");
    await page.keyboard.press("Enter");
    expect([await page.locator("#list").isVisible(), await listed(page)]).toEqual([true, ["read", "track"]]);
    await page.keyboard.press("/");
    await tabTo(page, "#facet-backend");
    await page.keyboard.type("t");
    expect([await listed(page), await overflow(page)]).toEqual([["track"], 0]);
  });
});
