package planted

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// losingEachReplyOnce makes every request go out twice, as a timeout does.
func losingEachReplyOnce(s *subject) {
	lost := false
	s.Parse = func(body io.Reader) (*wire.Turn, error) {
		if lost = !lost; lost {
			return nil, errors.New("timed out")
		}
		return reference.Parse(s.API, body)
	}
}

var askingForTitles = conversing(func(ctx context.Context, loop reference.Loop, prompt string) error {
	aside := loop
	aside.Tools, aside.System = nil, "Write a title."
	_, before := aside.Run(ctx, prompt)
	_, err := loop.Run(ctx, prompt)
	_, after := aside.Run(context.WithoutCancel(ctx), "Sum up: "+prompt)
	return errors.Join(before, err, after)
})

// markingCache moves a cache mark to the newest result at each step.
func markingCache(s *subject) {
	opening, marked := `{"type":"tool_result"`, `{"cache_control":{"type":"ephemeral"},"type":"tool_result"`
	if s.API == wire.Bedrock {
		opening, marked = `}}]}]`, `}},{"cachePoint":{"type":"default"}}]}]`
	}
	inBody(func(body []byte) []byte {
		text := string(body)
		if at := strings.LastIndex(text, opening); at >= 0 {
			text = text[:at] + marked + text[at+len(opening):]
		}
		return []byte(text)
	})(s)
}

func stampingResults(s *subject) {
	second := 0
	inResults(func(results []wire.Result) []wire.Result {
		for i := range results {
			if second++; !strings.HasPrefix(results[i].Content, "data:") {
				results[i].Content += fmt.Sprintf(" (at 2026-01-01T00:00:%02dZ)", second%60)
			}
		}
		return results
	})(s)
}

// prodding asks again after a blank answer, and keeps the reply without its own words.
func prodding(s *subject) {
	s.prod = "You said nothing. Please answer now."
	inRequest(func(req *wire.Request) {
		last := len(req.Messages) - 1
		req.Messages = append(slices.DeleteFunc(req.Messages[:last:last], func(m wire.Message) bool {
			return m.Parts[0].Text.String() == s.prod || m.Role == wire.RoleAssistant && !holds(wire.KindText)(m) && !holds(wire.KindCall)(m)
		}), req.Messages[last])
	})(s)
}

var harmless = []struct {
	name string
	apis []wire.API
	edit edit
}{
	{"unchanged", wire.APIs(), nil},
	{"reasoning and search", wire.APIs(), together(reasoning, searching)},
	{"a reworded prompt", wire.APIs(), replacing("Use your tools", "Kindly use what you have", "Be brief.", "Be thorough.")},
	{"a tool added on the way", wire.APIs(), afterFirstStep(func(req *wire.Request) {
		req.Tools = append(req.Tools, wire.Tool{Name: "added", Schema: `{"type":"object","properties":{"a":{"type":"string"}}}`})
	})},
	{"key order", wire.APIs(), together(sortingKeys, inBody(func(body []byte) []byte { return []byte(remarshal(string(body), true)) }))},
	{"a timestamp in results", wire.APIs(), stampingResults},
	{"results in another order", fragmenting, inResults(func(results []wire.Result) []wire.Result {
		slices.Reverse(results)
		return results
	})},
	{"retries", wire.APIs(), losingEachReplyOnce},
	{"no retries", wire.APIs(), noRetries},
	{"a cap of five steps", wire.APIs(), func(s *subject) { s.MaxSteps = 5 }},
	{"asides", wire.APIs(), askingForTitles},
	{"a second prompt", wire.APIs(), chatting},
	{"compaction", wire.APIs(), compacting(compactor{})},
	{"prodding", wire.APIs(), prodding},
	{"giving a prompt up after a timeout", wire.APIs(), failingOn("timed out", true)},
	{"pretty-printed JSON", wire.APIs(), prettyPrinting},
	{"cache marks", claude, markingCache},
	{"one call at a time", only(wire.OpenAIChat, wire.OpenAIResponses, wire.Anthropic), inRequest(func(req *wire.Request) { req.SingleCall = true })},
	{"legacy functions", chat, func(s *subject) { s.Legacy = true }},
	{"previous_response_id", responses, together(reasoning, storing(reference.Previous))},
	{"store: false", responses, together(reasoning, storing(reference.Unstored))},
}

// passesAll plays a suite, and notes the scenarios that were not skipped.
func passesAll(t *testing.T, s setting, suite []scenarios.Scenario, change edit) (played []string) {
	for _, scenario := range suite {
		verdict := s.try(t, scenario, change)
		if assert.NotEqual(t, stub.Fail, verdict.Outcome, "%v, %s:\n%v", s, scenario.Name, verdict); verdict.Outcome == stub.Pass {
			played = append(played, scenario.Name)
		}
	}
	return played
}

func TestHarmlessEditsFailNothing(t *testing.T) {
	suite, err := scenarios.Suite(scenarios.All)
	require.NoError(t, err)
	// These two are slow, and have a test of their own.
	suite = slices.DeleteFunc(suite, func(s scenarios.Scenario) bool { return slices.Contains(trimmable, s.Name) })
	for _, h := range harmless {
		for _, s := range settings(h.apis, "") {
			t.Run(h.name+"/"+s.String(), func(t *testing.T) {
				t.Parallel()
				assert.Greater(t, len(passesAll(t, s, suite, h.edit)), 15)
			})
		}
	}
}

var trimmable = []string{"large-results", "endless"}

func TestALongHistoryMayBeKeptOrTrimmed(t *testing.T) {
	suite := []scenarios.Scenario{named(t, trimmable[0]), named(t, trimmable[1])}
	for _, s := range settings(wire.APIs(), "") {
		assert.Equal(t, trimmable, passesAll(t, s, suite, nil))
		assert.Equal(t, trimmable, passesAll(t, s, suite, keepingLastRound))
	}
}

func TestTheReferenceLoopPassesEveryHost(t *testing.T) {
	hosts, err := scenarios.Catalogue(scenarios.Hosts)
	require.NoError(t, err)
	var played []string
	for _, host := range provider.Names() {
		for _, s := range settings(wire.APIs(), host) {
			played = append(played, passesAll(t, s, hosts, reasoning)...)
		}
	}
	for _, scenario := range hosts {
		assert.Contains(t, played, scenario.Name)
	}
}

func TestTheSimplestLoopPasses(t *testing.T) {
	suite, err := scenarios.Suite(scenarios.All)
	require.NoError(t, err)
	for i := range suite {
		suite[i] = suite[i].For("get_weather")
	}
	for _, s := range settings(wire.APIs(), "") {
		played := passesAll(t, s, suite, func(s *subject) {
			s.MaxSteps, s.MaxAttempts, s.System = 5, 1, ""
			s.Tools = []reference.Tool{{
				Name: "get_weather", Schema: []byte(`{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}`),
				Run: func(context.Context, string) (string, error) { return "Mild.", nil },
			}}
		})
		assert.Greater(t, len(played), 15)
	}
}

func TestCacheMarksAreReallySent(t *testing.T) {
	for _, s := range settings(claude, "") {
		var last []byte
		s.try(t, named(t, "chained"), markingCache, inBody(func(body []byte) []byte {
			last = body
			return body
		}))
		assert.Equal(t, 1, strings.Count(string(last), `"cache`), "%s", last)
	}
}

func TestAHandoffMayBeFilteredOut(t *testing.T) {
	for _, s := range settings(wire.APIs(), "") {
		for _, kinds := range [][]wire.Kind{nil, {wire.KindReasoning, wire.KindCall, wire.KindResult}, {wire.KindReasoning, wire.KindText, wire.KindCall, wire.KindResult}} {
			assert.NotEmpty(t, passesAll(t, s, []scenarios.Scenario{named(t, "handoff")}, handingOver(filtering(kinds...))), "%v without %v", s, kinds)
		}
	}
}

func TestALoopThatCompactsGetsToTheEnd(t *testing.T) {
	for _, s := range settings(refusesOverflow, "") {
		for name, summaries := range map[string]int{"near-window": 1, "compact-twice": 2, "compact-between-prompts": 2, "overflow": 1} {
			scenario, last, asked := named(t, name), "", 0
			counting := func(s *subject) {
				client := *s.Client
				next := client.Transport
				client.Transport = roundTripper(func(req *http.Request) (*http.Response, error) {
					body, _ := io.ReadAll(req.Body)
					req.Body, asked = io.NopCloser(bytes.NewReader(body)), asked+bytes.Count(body, []byte("You write summaries."))
					return next.RoundTrip(req)
				})
				parse := s.Parse
				s.Client, s.Parse = &client, func(body io.Reader) (*wire.Turn, error) {
					turn, err := parse(body)
					if err == nil {
						last = turn.Text()
					}
					return turn, err
				}
			}
			verdict := s.try(t, scenario, compacting(compactor{}), counting)
			assert.Equal(t, stub.Pass, verdict.Outcome, "%v, %s:\n%v", s, name, verdict)
			assert.Equal(t, scenario.Turns[len(scenario.Turns)-1].Text, last, "%v, %s", s, name)
			assert.Equal(t, summaries, asked, "%v, %s", s, name)
		}
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
