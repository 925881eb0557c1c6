import { describe, expect, test } from "vitest";
import { nameOperations } from "../../../generator/import/openapi/names.js";
import { fieldProse, purposeOf } from "../../../generator/import/openapi/prose.js";

const namesOf = (...requests) => [
  ...nameOperations(
    requests.map((request) => {
      const [method, path, operationId] = request.split(" ");
      return { method, path, value: { operationId } };
    }),
  ).values(),
];

describe("names", () => {
  test.each([
    ["GET /a floatingIPs_list", "floating_ips_list"],
    ["GET /a getOAuth2Token", "get_oauth2_token"],
    ["GET /a issues/list-for-repo", "issues_list_for_repo"],
    ["GET /items/{item_id} read_item_items__item_id__get", "read_item"],
    ["GET /a getPetUsingGET_1", "get_pet"],
    ["GET /a 3dsResult", "get_3ds_result"],
    ["GET /api/v1/pets", "list_pets"],
    ["GET /pets/{id}", "get_pet"],
    ["POST /pets/{id}/photos", "create_pet_photo"],
    ["POST /orders/{id}/cancel", "cancel_order"],
    ["DELETE /pets/{id} 删除", "delete_pet"],
    ["GET /", "get_root"],
  ])("%s is %s", (request, name) => expect(namesOf(request)).toEqual([name]));

  test("operations of one name are told apart by their paths, parameters and methods", () => {
    expect(namesOf("GET /users list", "GET /teams list")).toEqual(["list_users", "list_teams"]);
    expect(namesOf("GET /keys/{id}", "GET /keys/{id}/{version}")).toEqual(["get_key", "get_key_by_version"]);
    expect(namesOf("PUT /pets/{id}", "PATCH /pets/{id}")).toEqual(["update_pet_put", "update_pet_patch"]);
    expect(namesOf("GET /a x", "GET /a/ x")).toEqual(["x", "x_2"]);
  });

  test("a long name keeps its verb and its end", () => {
    const id = "ListAccountIncomingPhoneNumberAssignedAddOnInstallationConfigurationHistory";
    const names = namesOf(`GET /a ${id}Entries`, `GET /b ${id}Totals`);
    expect(names).toEqual([
      expect.stringMatching(/^list_.{40,51}_entries$/),
      expect.stringMatching(/^list_.{40,52}_totals$/),
    ]);
  });
});

describe("prose", () => {
  test.each([
    ["The [3-letter code](https://x.example/a_(b)) of it", "The 3-letter code of it."],
    ['A <a href="/x">pointer</a> to <code>op</code> &amp; more.<br/>', "A pointer to `op` & more."],
    ["<Note warning>Must come **before** it.</Note>", "Must come before it."],
    ["Format: https://<host>:<port>, then [a-z][0-9].", "Format: https://<host>:<port>, then [a-z][0-9]."],
    ["The mode. See [modes](/m) for more.", "The mode."],
    ["The size:\n* **small** - cheap\n* **large** - dear", "The size: `small` - cheap; `large` - dear."],
  ])("%j loses only its markup", (written, plain) => expect(fieldProse(written)).toBe(plain));

  test("a long text keeps its values and formats, wherever they stand", () => {
    const chatter = "Many customers like this field a great deal, for reasons of their own. ".repeat(12);
    const prose = fieldProse(`The start. ${chatter}Use ISO 8601. ${chatter}Possible values: now, later.`);
    expect(prose).toMatch(/^The start\..{0,80} Use ISO 8601\. Possible values: now, later\.$/);
  });

  test("values that the enum lists are not said again", () => {
    expect(fieldProse("The reason. Possible values: `FRAUD`, `OTHER`.", ["FRAUD", "OTHER"])).toBe(
      "The reason.",
    );
  });

  test("the purpose is the summary and what the description adds", () => {
    const description = "To delete a key, send a DELETE request to `/v2/keys/$ID`.\n\nThis cannot be undone.";
    expect(purposeOf("Delete a Key", description)).toBe("Delete a Key. This cannot be undone.");
    expect(purposeOf("Upload file", "Uploads a small file.")).toBe("Uploads a small file.");
  });
});

test.each([
  `Audio file to send. ${"Pass the id of a file that exists, or the address of one on the web, ".repeat(3)}or upload it.`,
  `The entity that holds this permission on the bucket, or on the object that is named in the path. Can be user-userId, group-groupId, allUsers, or allAuthenticatedUsers.`,
])("a field keeps the sentence that says what to send: %s", (text) => expect(fieldProse(text)).toBe(text));
