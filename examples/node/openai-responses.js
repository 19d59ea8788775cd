// A tool loop on the Responses API, with nothing stored at the provider.
// Usage: steptwo run --tool get_weather -- node openai-responses.js [--stream]
import OpenAI from "openai";
import { call, maxSteps, prompt, stream, tools } from "./task.js";

// The helper responses.stream() adds fields to items, which the API refuses
// when they come back. The last event holds the items as they were sent.
async function respond(client, request) {
  if (!stream) return client.responses.create(request);
  let response;
  for await (const event of await client.responses.create({ ...request, stream })) {
    response = event.response ?? response;
  }
  return response;
}

async function run(client) {
  const request = {
    model: "gpt-5",
    store: false,
    include: ["reasoning.encrypted_content"],
    input: [{ role: "user", content: prompt }],
    tools: tools.map(({ name, description, parameters }) => ({ type: "function", name, description, parameters, strict: false })),
  };
  for (let step = 0; step < maxSteps; step++) {
    const { status, output } = await respond(client, request);
    if (status !== "completed") throw new Error(`the model stopped early: ${status}`);
    const calls = output.filter((item) => item.type === "function_call");
    if (calls.length === 0) {
      return output.flatMap((item) => (item.type === "message" ? item.content : [])).map((part) => part.text).join("");
    }
    request.input.push(...output);
    for (const { call_id, name, arguments: input } of calls) {
      request.input.push({ type: "function_call_output", call_id, output: call(name, input).text });
    }
  }
  throw new Error(`no answer after ${maxSteps} steps`);
}

console.log(await run(new OpenAI()));
