// The task that both agents are given.
import { z } from "zod";

export const prompt = "Weather in Paris and Tokyo?";
export const maxSteps = 20;

export const tools = [
  {
    name: "get_weather",
    description: "Get the weather in a city.",
    parameters: z.object({ city: z.string() }),
    execute: ({ city }) => `18°C and clear in ${city}`,
  },
  {
    name: "get_order",
    description: "Look up an order.",
    // zod bounds an integer to what a JavaScript number holds exactly.
    parameters: z.object({ id: z.number().int() }),
    execute: ({ id }) => `order ${id} has shipped`,
  },
  { name: "get_time", description: "Get the time.", parameters: z.object({}), execute: () => "12:00" },
];
