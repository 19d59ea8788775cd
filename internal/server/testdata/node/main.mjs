import { agent } from "./agent.mjs";

console.log(await agent(`${process.env.STEPTWO_URL}/v1`, "Weather in Paris and Tokyo?"));
