// A tool loop on Chat Completions.
// Usage: steptwo run --tool get_weather -- node openai-chat.js [--stream]
import OpenAI from "openai";
import { call, maxSteps, prompt, stream, tools } from "./task.js";

async function run(client) {
  const request = {
    model: "gpt-4o",
    messages: [{ role: "user", content: prompt }],
    tools: tools.map(({ name, description, parameters }) => ({ type: "function", function: { name, description, parameters } })),
  };
  for (let step = 0; step < maxSteps; step++) {
    const completion = stream
      ? await client.chat.completions.stream(request).finalChatCompletion()
      : await client.chat.completions.create(request);
    const { message, finish_reason } = completion.choices[0];
    if (message.refusal || !["stop", "tool_calls"].includes(finish_reason)) {
      throw new Error(`the model stopped early: ${message.refusal ?? finish_reason}`);
    }
    if (!message.tool_calls?.length) return message.content;
    request.messages.push(message);
    for (const { id, function: f } of message.tool_calls) {
      request.messages.push({ role: "tool", tool_call_id: id, content: call(f.name, f.arguments).text });
    }
  }
  throw new Error(`no answer after ${maxSteps} steps`);
}

console.log(await run(new OpenAI()));
