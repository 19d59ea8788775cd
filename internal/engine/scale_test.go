package engine_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

func TestRewordedPromptsFindTheirOwnAmongMany(t *testing.T) {
	prompts := []string{"Please summarise this file", "What is the weather in town"}
	for i := range 200 {
		prompts = append(prompts, fmt.Sprint("What is the weather in town ", i))
	}
	var scripts []scenarios.Scenario
	cassette := &cassettes.Cassette{}
	for _, prompt := range prompts {
		scripts = append(scripts[:0], scenarios.Scenario{Turns: []scenarios.Turn{{Text: prompt}}})
		one := record(t, playing(t, scripts...), func(to http.RoundTripper) { newChat(t, to, wire.OpenAIChat, prompt).finish() })
		cassette.Interactions = append(cassette.Interactions, one.Interactions...)
	}
	s := replaying(t, cassette)
	for sent, recorded := range map[string]string{
		"How is the weather in town 137":        "What is the weather in town 137",
		"Please, what is the weather in town 7": "What is the weather in town 7",
		// Its only rare word is another conversation's.
		"Please, what is the weather in town": "What is the weather in town",
	} {
		assert.Equal(t, recorded, newChat(t, s, wire.OpenAIChat, sent).ask().Text())
	}
}

func TestHundredsOfCallsMayComeBackInAnyOrder(t *testing.T) {
	for contains, findings := range map[string][]string{"": nil, "never said": {"wrong-result"}} {
		calls := make([]scenarios.Call, 600)
		for i := range calls {
			calls[i] = scenarios.Call{Name: "weather", Arguments: fmt.Sprintf(`{"city":"Town %d"}`, i), Expect: scenarios.Expect{Contains: contains}}
		}
		s := start(t, engine.Config{Scenarios: []scenarios.Scenario{{Turns: []scenarios.Turn{{Calls: calls}, {Text: "Done."}}}}})
		c := newChat(t, s, wire.OpenAIChat, "Hi")
		turn := c.ask()
		slices.Reverse(turn.Parts)
		c.answer(turn).finish()
		var got []string
		for _, finding := range s.Transcript()[1].Findings {
			got = append(got, finding.Rule)
		}
		assert.Equal(t, slices.Repeat(findings, 5), append([]string{}, got...))
	}
}
