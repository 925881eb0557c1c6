import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { toolc } from "../support/command.js";
import { readFiles, repository, tempProject } from "../support/project.js";

const ELSEWHERE = { TZ: "Pacific/Kiritimati", LC_ALL: "tr_TR.UTF-8", VERBOSE: "1" };

it("gives the example's committed output, from another folder, time zone and locale", () => {
  const root = tempProject();
  cpSync(join(repository, "contracts"), join(root, "contracts"), { recursive: true });
  expect(toolc(root, ["generate"], ELSEWHERE).status).toBe(0);
  expect(readFiles(join(root, "generated"))).toEqual(readFiles(join(repository, "generated")));
});

it("keeps a date-like enum member as text, in any time zone", () => {
  const yaml = `
name: list_releases
version: 1
purpose: List releases.
idempotency: read_only
input: { type: object, properties: { since: { type: string, enum: [2027-03-01, newest] } } }
`;
  const [east, west] = ["Asia/Tokyo", "America/Los_Angeles"].map((TZ) => {
    const root = tempProject({ "contracts/a.yaml": yaml });
    toolc(root, ["generate"], { TZ });
    return readFiles(join(root, "generated"));
  });
  expect(east).toEqual(west);
  expect(east["tools/list_releases.ts"]).toContain('since?: "2027-03-01" | "newest";');
});
