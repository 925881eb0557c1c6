import { expect, test } from "vitest";
import { hasFormat } from "../../runtime/values/formats.js";
import { parseJson } from "../../runtime/values/parse-json.js";

test.each([
  ["23:59:59.99999999999999999999Z", true],
  ["23:59:60z", true],
  ["23:59:60.99999999999999999999Z", true],
  ["15:59:60-08:00", true],
  ["12:00:00+23:59", true],
  ["23:59:60+01:00", false],
  ["22:59:60Z", false],
  ["23:59:61Z", false],
  ["12:00:00+24:00", false],
  ["12:00:00-00:60", false],
  ["12:00:00", false],
])("the time %s is valid: %s", (time, isValid) => {
  expect([hasFormat("time", time), hasFormat("date-time", `2016-12-31T${time}`)]).toEqual([isValid, isValid]);
});

test.each([
  [String.raw`{"a":"\\","a":1}`, "repeated-key"],
  [String.raw`{"a":"\\\"","a":"\""}`, "repeated-key"],
  [String.raw`["\\",12345678901234567890,"\\"]`, "unsafe-number"],
  [String.raw`["\"",[[[]]],"\""]`, "too-deep"],
  [String.raw`{"a":"\"`, "cut-off"],
  ['{"a":"line\nbreak"}', "syntax"],
  [String.raw`{"a":"\":[[[[12345678901234567890"}`, undefined],
])("escapes in %s hide no fault and make none up", (text, reason) => {
  expect(parseJson(text, 3).fault?.reason).toBe(reason);
});
