import OpenAI from "openai";

/** The least that a framework does: it finds the calls, and passes on their text. */
export async function loopOver(baseURL, toolFields, call, isOver = () => false) {
  const openai = new OpenAI({ baseURL, apiKey: "test", maxRetries: 0 });
  const input = [{ role: "user", content: "Go." }];
  while (!isOver()) {
    const { output } = await openai.responses.create({ model: "m", input, ...toolFields });
    const calls = output.filter(({ type }) => type === "function_call");
    if (calls.length === 0) return;
    const texts = await Promise.all(calls.map(call));
    const results = calls.map(({ call_id }, index) => ({
      type: "function_call_output",
      call_id,
      output: texts[index],
    }));
    input.push(...output, ...results);
  }
}

export async function play({ open, baseURL }) {
  const task = await open();
  const call = async ({ call_id: id, name, arguments: sent }) =>
    (await task.call({ id, name, arguments: sent })).result;
  await loopOver(baseURL, task.request, call, () => task.stop !== undefined);
}
