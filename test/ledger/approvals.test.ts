import { expect, test } from "vitest";
import { callKey } from "../../runtime/ledger/keys.js";
import { bank, HOUR } from "./bank.js";
import { operator } from "./operator.js";
import { onEachStore, readOne, times } from "./stores.js";

const idsOf = (calls) => calls.map(({ id }) => id);

onEachStore("deciding and auditing", (newPlace) => {
  test("list shows an approval's masked input and expiry, and filters before it limits", async () => {
    const place = await newPlace();
    const { text, json, command } = operator(place);
    const [earlier, app] = [bank(place, { ago: 3 * HOUR }), bank(place)];
    await earlier.call("pay", "old");
    await earlier.gateway.deny(await earlier.ask("denied"), { by: "kim" });
    await Promise.all(times(20, (i) => app.call("pay", `new ${i}`)));
    await app.call("pay", "odd");
    await app.ask("o1");

    const listing = text("ledger", "list");
    expect(listing).toMatch(/EXPIRES\n.* 20\S+Z +20\S+Z\n {2}input: \{"order":"o1","card":/);
    expect(listing).not.toContain("secret");
    const first = (...filter) => json("ledger", "list", "--limit", "1", ...filter);
    expect(first("--tool", "refund", "--until", "1h")).toMatchObject([{ conversation: "denied" }]);
    const until = new Date(Date.now() - HOUR).toISOString();
    expect(first("--tool", "pay", "--since", "4h", "--until", until)).toMatchObject([
      { conversation: "old" },
    ]);
    const recent = json("ledger", "list", "--since", "2h");
    expect(recent).toHaveLength(22);
    expect(JSON.stringify(recent)).not.toMatch(/secret|pointer/);
    const odd = recent.find(({ conversation }) => conversation === "odd");
    expect(text("ledger", "show", odd.id)).toContain("withheld-secret");
    expect(command("ledger", "list", "--tool", "refnud").stderr).toContain('Did you mean "refund"');
  });

  test("several ids are decided at once, and one that fails stops no other", async () => {
    const place = await newPlace();
    const { text, command } = operator(place);
    const { ask, call } = bank(place);
    const [a, b, c] = [await ask("a"), await ask("b"), await ask("c")];
    text("ledger", "deny", b, "--by", "lee", "--note", "Already repaid");
    const { status, stdout, stderr } = command("ledger", "approve", a, b, "007", c, "--format", "json");
    expect([status, stderr]).toEqual([2, expect.stringMatching(/denied by lee.*\n.*no call "007"/)]);
    expect(JSON.parse(stdout).map(({ state }) => state)).toEqual([
      "approved",
      undefined,
      undefined,
      "approved",
    ]);
    expect(text("ledger", "approve", a, "--by", "max")).toMatch(/was already approved.*MCP client/s);
    expect((await call("refund", "b")).result).toContain("Already repaid");
    expect((await call("refund", "c")).state).toBe("succeeded");
  });

  test("a filter decides only the calls that were shown", async () => {
    const place = await newPlace();
    const { text, json, refusal } = operator(place);
    const { ask, gateway } = bank(place);
    const shown = [await ask("a"), await ask("b")];
    const others = [await ask("c", { principal: "bob" })];
    const filter = ["--tool", "refund", "--principal", "ann", "--since", "1h"];
    const [, token] = /"order":"a".*"order":"b".*--confirm (\S+)/s.exec(text("ledger", "approve", ...filter));
    others.push(await ask("d"));

    expect(refusal("ledger", "approve", "--tool", "refund", "--confirm", token)).toContain(
      "Nothing was decided",
    );
    expect(refusal("ledger", "deny", ...filter, "--confirm", token)).toContain("Nothing was decided");
    expect(idsOf(json("ledger", "approve", ...filter, "--confirm", token)).sort()).toEqual(shown.sort());
    expect(idsOf(await gateway.approvals()).sort()).toEqual(others.sort());
  });

  test("settle corrects a typo in an output, and says when it changed nothing", async () => {
    const place = await newPlace();
    const { text, json } = operator(place);
    const { call } = bank(place, { executors: { pay: () => Promise.reject(new Error("reset")) } });
    const { unknownWrite: id } = await call("pay", "a");
    expect(json("ledger", "show", id).cause).toMatch(/\w+/);
    const settle = (receipt, ...more) =>
      text(
        "ledger",
        "settle",
        id,
        "succeeded",
        "--output",
        JSON.stringify({ receipt }),
        "--by",
        "kim",
        ...more,
      );
    expect(settle("r-21")).toMatch(/is settled as succeeded.*does not check --output/s);
    expect(settle("r-12", "--note", "A typo")).toMatch(/is corrected.*copied the earlier output/s);
    expect(settle("r-12")).toContain("Nothing was changed");
    expect((await call("pay", "a")).output).toEqual({ receipt: "r-12" });
    const shown = text("ledger", "show", id);
    expect(shown).toMatch(/was unknown: .*by kim.*by kim at \S+ "A typo".*masked input.*"order": "a"/s);
    expect(shown).not.toContain("secret");
  });

  test("a write whose lease ran out is put down to its process, also once it is settled", async () => {
    const place = await newPlace();
    const { text } = operator(place);
    const { call, ledger } = bank(place);
    const { unknownWrite: id } = await call("pay", "lost");
    const { revision: expected, ...record } = await readOne(ledger, callKey(id));
    const body = { ...record.body, state: "executing", attempt: { ...record.body.attempt, leaseUntil: 1 } };
    await ledger.commit([{ ...record, label: "executing", body, expected }]);
    expect(text("ledger", "show", id)).toMatch(/cause: +Its process stopped/);
    text("ledger", "settle", id, "failed");
    expect(text("ledger", "show", id)).toMatch(/was unknown: +Its process stopped/);
  });

  test("audit tells who asked, for what, who decided and how it ended, with no sensitive value", async () => {
    const place = await newPlace();
    const { text, json } = operator(place);
    await bank(place, { ago: 72 * HOUR }).ask("expired");
    const { ask, call } = bank(place);
    const [done, lost, unused] = [await ask("done"), await ask("lost"), await ask("unused")];
    text("ledger", "approve", done, lost, unused, "--by", "kim", "--note", "Ticket 7");
    text("ledger", "deny", await ask("denied", { principal: "bob" }), "--by", "lee");
    await call("refund", "denied", { principal: "bob" });
    await call("refund", "done", { conversation: "another" });
    await call("refund", "lost");
    text("ledger", "settle", lost, "failed", "--by", "lee");
    await ask("waiting");
    await call("pay", "plain");

    const endings = (...filter) =>
      Object.fromEntries(
        json("ledger", "audit", ...filter).calls.map(({ maskedInput, ended }) => [
          maskedInput.order,
          ended.state,
        ]),
      );
    expect(endings()).toEqual({
      done: "succeeded",
      lost: "failed",
      unused: "approved",
      denied: "denied",
      expired: "expired",
    });
    expect(endings("--by", "lee")).toEqual({ lost: "failed", denied: "denied" });
    expect(endings("--principal", "bob")).toEqual({ denied: "denied" });
    expect(endings("--until", "1d", "--limit", "1")).toEqual({ expired: "expired" });
    expect(endings("--tool", "pay")).toEqual({});
    expect(text("ledger", "audit", done)).toMatch(
      /refund v1\n +asked: +by ann at .*"order":"done".*approved by kim at \S+ "Ticket 7"\n +ran in: +conversation another, task t1\n +ended: +succeeded at/s,
    );
    expect(text("ledger", "audit") + text("ledger", "audit", "--format", "json")).not.toContain("secret");
  });

  test("disable and enable record who and why, apart from the record that every call reads", async () => {
    const place = await newPlace();
    const { text, json } = operator(place);
    const { call, ledger } = bank(place);
    await call("pay", "a");
    text("disable", "pay", "--by", "kim", "--reason", "Charges twice");
    for (const action of ["list", "stats"])
      expect(text("ledger", action)).toMatch(/Disabled: pay, by kim at \S+ "Charges twice"/);
    expect(JSON.stringify(await readOne(ledger, "switches"))).not.toMatch(/kim|twice/);
    text("enable", "pay", "--by", "lee");
    text("enable", "pay", "--by", "max");
    expect(json("ledger", "audit").switches).toMatchObject([
      { tool: "pay", change: "enabled", by: "lee" },
      { tool: "pay", change: "disabled", by: "kim", reason: "Charges twice" },
    ]);
  });
});
