import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { agent } from "./agent.mjs";

const { STEPTWO_URL, STEPTWO_TOKEN } = process.env;

async function control(method, path, body) {
  const response = await fetch(`${STEPTWO_URL}/_steptwo/${path}`, {
    method,
    headers: { authorization: `Bearer ${STEPTWO_TOKEN}` },
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(`${response.status} ${reply.message}`);
  return reply;
}

const parallel = { scenario: "parallel", tools: ["get_weather"] };

describe("isolated runs", { concurrency: true }, () => {
  test("a correct loop passes, and its transcript shows the results", async (t) => {
    const samples = [{ city: "Paris" }, { city: "Tokyo" }];
    const run = await control("POST", "runs", { name: t.name, scenario: "parallel", tools: [{ name: "get_weather", samples }] });
    await agent(run.env.OPENAI_BASE_URL, "Weather?");
    const verdict = await control("POST", `runs/${run.id}/finish`, { error: null });
    assert.equal(verdict.outcome, "pass", verdict.text);
    const { exchanges } = await control("GET", `runs/${run.id}/transcript`);
    assert.deepEqual(exchanges[1].results.map((result) => result.content), ["Mild in Paris", "Mild in Tokyo"]);
  });

  test("a loop that answers one call fails", async (t) => {
    const run = await control("POST", "runs", { name: t.name, ...parallel, known_failure: true });
    await assert.rejects(agent(run.env.OPENAI_BASE_URL, "Weather?", { firstOnly: true }), /tool_call_id/);
    const verdict = await control("GET", `runs/${run.id}`);
    assert.deepEqual(verdict.findings.map((finding) => finding.rule), ["unanswered-call"]);
  });

  test("fifty runs with one prompt each get their own turns", async () => {
    await Promise.all(Array.from({ length: 50 }, async (_, i) => {
      const run = await control("POST", "runs", {
        scenario: { turns: [{ calls: [{ name: "get_weather" }] }, { text: `Answer ${i}` }] },
      });
      assert.equal(await agent(`${run.url}/v1`, "Weather?"), `Answer ${i}`);
      assert.equal((await control("DELETE", `runs/${run.id}`)).outcome, "pass");
      await assert.rejects(agent(`${run.url}/v1`, "Weather?"), /there is no run/);
    }));
  });

  test("a misspelt key is named", async () => {
    await assert.rejects(control("POST", "runs", { scenario_text: "turns:\n  - txet: Hello" }), /400 .*2:5.*txet/);
  });
});

test("the report counts every run", async () => {
  const report = await control("GET", "report");
  assert.equal(report.outcome, "pass");
  assert.deepEqual(report.runs, { passed: 51, failed: 0, skipped: 0, known: 1, held: 2, evicted: 0 });
  assert.equal((await control("GET", "runs")).runs.length, 2);
});
