// A tool loop on Gemini, with thought signatures.
// Usage: steptwo run --tool get_weather -- node gemini.js [--stream]
import { GoogleGenAI } from "@google/genai";
import { call, maxSteps, prompt, stream, tools } from "./task.js";

// generate returns the parts of one whole turn.
async function generate(client, request) {
  const chunks = stream ? await client.models.generateContentStream(request) : [await client.models.generateContent(request)];
  const parts = [];
  let reason;
  for await (const chunk of chunks) {
    const candidate = chunk.candidates?.[0];
    parts.push(...(candidate?.content?.parts ?? []));
    reason = candidate?.finishReason ?? reason;
  }
  if (reason !== "STOP") throw new Error(`the model stopped early: ${reason}`);
  return parts;
}

async function run(client) {
  const functionDeclarations = tools.map(({ name, description, parameters }) => ({ name, description, parametersJsonSchema: parameters }));
  const request = {
    model: "gemini-3-flash-preview",
    contents: [{ role: "user", parts: [{ text: prompt }] }],
    config: { tools: [{ functionDeclarations }], thinkingConfig: { includeThoughts: true } },
  };
  for (let step = 0; step < maxSteps; step++) {
    const parts = await generate(client, request);
    const calls = parts.flatMap((part) => part.functionCall ?? []);
    if (calls.length === 0) return parts.map((part) => (part.thought ? "" : (part.text ?? ""))).join("");
    const results = calls.map(({ id, name, args }) => {
      const { text, failed } = call(name, args);
      return { functionResponse: { id, name, response: failed ? { error: text } : { output: text } } };
    });
    // The parts go back as they came: they hold the thought signatures.
    request.contents.push({ role: "model", parts }, { role: "user", parts: results });
  }
  throw new Error(`no answer after ${maxSteps} steps`);
}

console.log(await run(new GoogleGenAI({ apiKey: process.env.GEMINI_API_KEY })));
