// An agent on the OpenAI Agents SDK.
// Usage: steptwo run --tool get_weather -- node agents.js [--api responses|chat] [--no-stream]
import { parseArgs } from "node:util";
import { Agent, run, setOpenAIAPI, setTracingDisabled, tool } from "@openai/agents";
import { maxSteps, prompt, tools } from "./desk.js";

const { values } = parseArgs({
  options: { api: { type: "string", default: "responses" }, "no-stream": { type: "boolean" } },
});

setTracingDisabled(true);
setOpenAIAPI(values.api === "chat" ? "chat_completions" : "responses");

const agent = new Agent({ name: "desk", model: values.api === "chat" ? "gpt-4o" : "gpt-5", tools: tools.map(tool) });
const result = await run(agent, prompt, { stream: !values["no-stream"], maxTurns: maxSteps });
if (!values["no-stream"]) {
  for await (const _ of result); // The run advances as its events are read.
  await result.completed;
}
console.log(result.finalOutput);
