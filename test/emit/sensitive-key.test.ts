import { expect, test } from "vitest";
import { generate } from "../../generator/compile/generate.js";
import { readText } from "../support/generated.js";
import { contract, tempProject } from "../support/project.js";
import { object } from "../support/schemas.js";

const text = { type: "string" };
const secret = { ...text, "x-sensitive": true };
const input = {
  ...object({
    id: text,
    pin: secret,
    card: object({ number: secret, brand: text }),
    login: { anyOf: [{ ...object({ user: text }), "x-sensitive": true }, object({ guest: text })] },
    tree: { $ref: "#/$defs/Tree" },
  }),
  $defs: { Tree: object({ code: secret, label: text, next: { $ref: "#/$defs/Tree" } }) },
};

async function warningsFor(idempotency, fields = { input }) {
  const written = contract("pay", {
    ...fields,
    idempotency: { class: "non_idempotent_write", ...idempotency },
  });
  const root = tempProject({ "contracts/pay.yaml": written });
  const { ok, diagnostics } = await generate({ root });
  expect(ok).toBe(true);
  const lines = readText(root, "contracts/pay.yaml").split("\n");
  return diagnostics.filter(({ code }) => code === "sensitive-key").map(({ line }) => lines[line - 1]);
}

test.each(["pin", "card", "login.user", "tree.next.next.code"])(
  "a lasting key with %s gets a warning at that field",
  async (path) => {
    expect(await warningsFor({ key: ["id", path] })).toEqual([expect.stringContaining(path)]);
    expect(await warningsFor({ key: [path], scope: "principal" })).toHaveLength(1);
  },
);

test("with no key, any sensitive argument gets a warning at the scope", async () => {
  expect(await warningsFor({ scope: "conversation" })).toEqual([expect.stringContaining("conversation")]);
  expect(await warningsFor({ scope: "conversation" }, { input: object({ id: text }) })).toEqual([]);
});

test.each([
  { key: ["id", "card.brand", "login.guest", "tree.next.label"] },
  { key: ["pin"], scope: "task" },
  { scope: "call" },
  {},
  { class: "idempotent_write", scope: "conversation" },
])("%j keeps no digest of a secret", async (idempotency) => {
  expect(await warningsFor(idempotency)).toEqual([]);
});
