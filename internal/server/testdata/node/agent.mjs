const tools = [{
  type: "function",
  function: {
    name: "get_weather",
    description: "The weather in a city.",
    parameters: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
  },
}];

// A loop on OpenAI Chat. With firstOnly it has the bug of answering one call of each turn.
export async function agent(baseURL, prompt, { firstOnly = false } = {}) {
  const messages = [{ role: "user", content: prompt }];
  for (let step = 0; step < 10; step++) {
    const response = await fetch(`${baseURL}/chat/completions`, {
      method: "POST",
      body: JSON.stringify({ model: "gpt-4o", messages, tools }),
    });
    const reply = await response.json();
    if (!response.ok) throw new Error(reply.error.message);
    const { message } = reply.choices[0];
    if (!message.tool_calls) return message.content;
    messages.push(message);
    for (const call of message.tool_calls.slice(0, firstOnly ? 1 : undefined)) {
      const { city } = JSON.parse(call.function.arguments);
      messages.push({ role: "tool", tool_call_id: call.id, content: `Mild in ${city}` });
    }
  }
  throw new Error("too many steps");
}
