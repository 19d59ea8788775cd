import { steptwo } from "steptwo/vitest";
import { ask } from "./loop.mjs";

const options = { scenario: "parallel", tools: ["get_weather"] };

steptwo("correct", options, () => ask("Weather in Paris and Tokyo?"));
steptwo("broken", options, () => ask("Weather in Paris and Tokyo?", { most: 1 }));
