// The task that every agent in this folder is given.
export const prompt = "Weather in Paris and Tokyo?";
export const stream = process.argv.includes("--stream");

// maxSteps ends a conversation in which the model never stops calling tools.
export const maxSteps = 20;

const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });

export const tools = [
  {
    name: "get_weather",
    description: "Get the weather in a city.",
    parameters: object({ city: { type: "string" } }),
    run({ city }) {
      if (typeof city !== "string") throw new Error("city must be a string");
      return `18°C and clear in ${city}`;
    },
  },
  {
    name: "get_order",
    description: "Look up an order.",
    // JSON.parse rounds a larger integer, so the schema must rule it out.
    parameters: object({ id: { type: "integer", minimum: 0, maximum: Number.MAX_SAFE_INTEGER } }),
    run({ id }) {
      if (!Number.isSafeInteger(id)) throw new Error("id must be an integer");
      return `order ${id} has shipped`;
    },
  },
  { name: "get_time", description: "Get the time.", parameters: object({}), run: () => "12:00" },
];

// call runs a tool on arguments given as an object or as JSON text. A failure
// becomes the result, so that the model can try again.
export function call(name, input) {
  try {
    const tool = tools.find((tool) => tool.name === name);
    if (!tool) throw new Error(`there is no tool named ${name}`);
    return { text: tool.run(typeof input === "string" ? JSON.parse(input || "{}") : (input ?? {})), failed: false };
  } catch (error) {
    return { text: `error: ${error.message}`, failed: true };
  }
}
