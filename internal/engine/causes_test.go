package engine_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestCausesAreFoundWithoutCallIDs(t *testing.T) {
	parallel := scenarios.Parallel("weather")
	call := scenarios.Turn{Reasoning: "Ask again.", Calls: []scenarios.Call{{Name: "weather", Arguments: `{"city":"Paris"}`}}}
	twice := scenarios.Scenario{Turns: []scenarios.Turn{call, call, {Text: "Done."}}}
	for _, test := range []struct {
		name   string
		script scenarios.Scenario
		edit   func(*chat)
		want   []string
	}{
		{"context added before the turn", parallel, func(c *chat) { c.Messages = slices.Insert(c.Messages, 1, c.say("It is noon.").Messages[3])[:4] }, nil},
		{"the prompt dropped", parallel, func(c *chat) { c.Messages = c.Messages[1:] }, []string{"history-dropped"}},
		{"a call dropped, its result kept", parallel, func(c *chat) { c.Messages[1].Parts = c.Messages[1].Parts[:1] }, []string{"orphan-result"}},
		{"a round dropped before the same call", twice, func(c *chat) { c.Messages = slices.Delete(c.answer(c.ask()).Messages, 1, 3) }, []string{"history-dropped"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := playing(t, test.script)
			c := newChat(t, s, wire.Gemini, "Weather, please")
			c.Model = "gemini-2.5-flash"
			test.edit(c.answer(c.ask()))
			c.send()
			expect(t, s.Verdict(rules.Ending{}), test.want...)
		})
	}
}

func TestResultsSentAloneAreNoStall(t *testing.T) {
	s := playing(t, scenarios.Single("weather"))
	c := newChat(t, s, wire.OpenAIChat, "Weather, please")
	c.Legacy = true
	c.Messages = c.answer(c.ask()).Messages[2:]
	c.send()
	expect(t, s.Verdict(rules.Ending{}), "orphan-result")
}

func TestStoredItemsAreNotSentAgain(t *testing.T) {
	s := playing(t, scenarios.Single("weather"))
	c := newChat(t, s, wire.OpenAIResponses, "Weather, please")
	turn := c.ask()
	c.answer(turn).PreviousID = turn.ID
	status, reply := c.send()
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Contains(t, string(reply), "Duplicate item found")
	expect(t, s.Verdict(rules.Ending{}), "bad-item-id")
}

func TestASwapShowsThroughAWrappedResult(t *testing.T) {
	loop := func(to http.RoundTripper, in wire.API, first, second string) {
		c := newChat(t, to, in, "Weather, please")
		results := c.answer(c.ask()).Messages[2].Parts
		results[0].Text, results[1].Text = wire.Plain(first), wire.Plain(second)
		c.finish()
	}
	cassette := record(t, playing(t, scenarios.Parallel("weather")), func(to http.RoundTripper) { loop(to, wire.Gemini, "mild", "wet") })
	s := replaying(t, cassette)
	loop(s, wire.Anthropic, "wet", "mild")
	assert.True(t, slices.ContainsFunc(s.Verdict(rules.Ending{}).Findings, func(f wire.Finding) bool { return f.Rule == "results-swapped" }), "%s", s.Verdict(rules.Ending{}))
}
