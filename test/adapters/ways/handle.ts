import OpenAI from "openai";

export async function play({ open, gateway, baseURL, decide }) {
  const openai = new OpenAI({ baseURL, apiKey: "test", maxRetries: 0 });
  const input = [{ role: "user", content: "Go." }];
  let task = await open();
  for (;;) {
    let turn = await task.handle(await openai.responses.create({ model: "m", input, ...task.request }));
    while (turn.next === "approval") {
      const approvals = turn.calls.flatMap(({ approval }) => approval ?? []);
      const answers = decide(approvals.map(({ tool }) => tool));
      for (const [index, { id }] of approvals.entries())
        await (answers[index] ? gateway.approve(id, { by: "ada" }) : gateway.deny(id, { by: "ada" }));
      task = await open();
      turn = await task.handle(JSON.parse(JSON.stringify(turn.response)));
    }
    input.push(...turn.messages);
    if (turn.next !== "continue") return;
  }
}
