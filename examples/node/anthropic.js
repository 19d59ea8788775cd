// A tool loop on the Messages API, with thinking.
// Usage: steptwo run --tool get_weather -- node anthropic.js [--stream]
import Anthropic from "@anthropic-ai/sdk";
import { call, maxSteps, prompt, stream, tools } from "./task.js";

async function run(client) {
  const request = {
    model: "claude-haiku-4-5",
    max_tokens: 4096,
    thinking: { type: "enabled", budget_tokens: 1024 },
    messages: [{ role: "user", content: prompt }],
    tools: tools.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
  };
  for (let step = 0; step < maxSteps; step++) {
    const { content, stop_reason } = stream
      ? await client.messages.stream(request).finalMessage()
      : await client.messages.create(request);
    // The content goes back whole: it holds the thinking and its signature.
    request.messages.push({ role: "assistant", content });
    if (stop_reason === "pause_turn") continue;
    if (!["end_turn", "tool_use"].includes(stop_reason)) throw new Error(`the model stopped early: ${stop_reason}`);
    const calls = content.filter((block) => block.type === "tool_use");
    if (calls.length === 0) return content.map((block) => block.text ?? "").join("");
    const results = calls.map(({ id, name, input }) => {
      const { text, failed } = call(name, input);
      return { type: "tool_result", tool_use_id: id, content: text, is_error: failed };
    });
    request.messages.push({ role: "user", content: results });
  }
  throw new Error(`no answer after ${maxSteps} steps`);
}

console.log(await run(new Anthropic()));
