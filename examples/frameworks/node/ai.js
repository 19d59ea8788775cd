// An agent on the AI SDK.
// Usage: steptwo run --tool get_weather -- node ai.js [--api responses|chat|anthropic] [--no-stream]
import { parseArgs } from "node:util";
import { createAnthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import { maxSteps, prompt, tools } from "./desk.js";

const { values } = parseArgs({
  options: { api: { type: "string", default: "responses" }, "no-stream": { type: "boolean" } },
});

const models = {
  responses: () => openai.responses("gpt-5"),
  chat: () => openai.chat("gpt-4o"),
  // This provider, unlike Anthropic's SDK, wants /v1 in its base URL.
  anthropic: () => createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` })("claude-haiku-4-5"),
};

const request = {
  model: models[values.api](),
  prompt,
  stopWhen: stepCountIs(maxSteps),
  providerOptions: { anthropic: { thinking: { type: "enabled", budgetTokens: 1024 } } },
  tools: Object.fromEntries(
    tools.map(({ name, description, parameters, execute }) => [name, tool({ description, inputSchema: parameters, execute })]),
  ),
};

const result = values["no-stream"] ? await generateText(request) : streamText(request);
for await (const part of result.fullStream ?? []) {
  if (part.type === "error") throw part.error;
}
// The SDK reports the reason, and leaves it to its caller.
const reason = await result.finishReason;
if (reason !== "stop") throw new Error(`the model stopped early: ${reason}`);
console.log(await result.text);
