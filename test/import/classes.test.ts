import { expect, test } from "vitest";
import { parse } from "yaml";
import { nameReads } from "../../generator/import/reading-name.js";
import { toolc } from "../support/command.js";
import { readText } from "../support/generated.js";
import { tempProject } from "../support/project.js";

const names = (text) => text.trim().split(/\s+/);

test.each(
  names(`get_job_status getUser GetUser GET_USER get-user get.user list search list_updates search_issues read_email
    get_update_status get_terms_and_conditions search_and_fetch github_get_issue mcp__slack__list_channels files.list
    fs/read API-get-user brave_web_search slack_list_channels check_status`),
)("%s is taken for a read", (name) => expect(nameReads(name)).toBe(true));

test.each(
  names(`get_or_create_user getOrCreateUser fetch_and_frobnicate find_and_replace find_text_and_replace
    get_invoice_then_frobnicate get_invoice_and_email list_add_item list_delete run_query save_search mark_read
    add_to_list shuffle_list reorder_list_by_date orders.create.preview frobnicate_and_get check_in checkout listen
    getaway return_item resolve_ticket pull_request_review_write weather 天気`),
)("%s is not taken for a read", (name) => expect(nameReads(name)).toBe(false));

const LIST = [
  { name: "get_job_status" },
  { name: "shell" },
  { name: "get_lease", annotations: { readOnlyHint: false } },
  { name: "write_file", annotations: { idempotentHint: true } },
  { name: "stat", annotations: { readOnlyHint: true } },
].map((tool) => ({ ...tool, description: "Do it.", inputSchema: { type: "object" } }));

test.each([
  [[], "non_idempotent_write"],
  [["--writes", "repeatable"], "repeatable_write"],
])("with %j a write is a %s, and only a guess is marked as assumed", (flags, write) => {
  const root = tempProject({ "tools.json": JSON.stringify(LIST) });
  expect(toolc(root, ["import", "tools.json", ...flags]).status).toBe(0);
  expect(LIST.map(({ name }) => parse(readText(root, `contracts/${name}/v1.yaml`)).idempotency)).toEqual([
    { class: "repeatable_write", assumed: true },
    { class: write, assumed: true },
    write,
    "idempotent_write",
    "read_only",
  ]);
});

test("--writes refuses any other value", () => {
  const root = tempProject({ "tools.json": JSON.stringify(LIST) });
  const { status, stderr } = toolc(root, ["import", "tools.json", "--writes", "safe"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("repeatable")]);
});

test.each([
  ["get_report", "idempotency: { class: repeatable_write, assumed: true }", false],
  ["get_report", "idempotency: repeatable_write", true],
  ["frobnicate", "idempotency: { class: non_idempotent_write, assumed: true }", false],
  ["delete_report", "idempotency: { class: non_idempotent_write, assumed: true }", true],
  ["frobnicate", "# Assumed, since the tool list did not say.\nidempotency: non_idempotent_write", true],
])("lint takes %s with %j for a write: %s", (name, idempotency, writes) => {
  const text = `name: ${name}\nversion: 1\npurpose: Do it.\n${idempotency}\nparallel: true\ninput: { type: object }\n`;
  const { stdout } = toolc(tempProject({ "contracts/a.yaml": text }), [
    "lint",
    "--preset",
    "strict",
    "--format",
    "json",
  ]);
  expect(stdout.includes("parallel-write")).toBe(writes);
});

test("strict lint asks for approval where money moves", () => {
  const text =
    "name: refund_payment\nversion: 1\npurpose: Refund a payment.\nidempotency: repeatable_write\ninput: { type: object }\n";
  const { stdout, stderr } = toolc(tempProject({ "contracts/a.yaml": text }), ["lint", "--preset", "strict"]);
  expect(stdout + stderr).toContain("has no `approval`");
});
