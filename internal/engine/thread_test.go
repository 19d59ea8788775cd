package engine_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A thread's later requests hold only results: no history, tools or system text.
func TestAnthropicThread(t *testing.T) {
	const opening = `"thread":{"type":"create"},"system":"Be brief.","messages":[{"role":"user","content":"Weather?"}],
		"tools":[{"name":"get_weather","input_schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}]`
	for name, test := range map[string]struct {
		answer func([]wire.Call) []wire.Call
		steps  int
		rules  []string
	}{
		"every call":   {answer: func(calls []wire.Call) []wire.Call { return calls }, steps: 3},
		"first only":   {answer: func(calls []wire.Call) []wire.Call { return calls[:1] }, steps: 2, rules: []string{"unanswered-call"}},
		"one too many": {answer: func(calls []wire.Call) []wire.Call { return append(calls, wire.Call{ID: "toolu_x"}) }, steps: 2, rules: []string{"orphan-result"}},
	} {
		t.Run(name, func(t *testing.T) {
			scenario, err := scenarios.Named("parallel-rounds")
			require.NoError(t, err)
			model, err := engine.New(engine.Config{Scenarios: []scenarios.Scenario{scenario.For("get_weather")}})
			require.NoError(t, err)

			var cassette cassettes.Cassette
			for fields := opening; ; {
				body := `{"model":"claude-haiku-4-5","max_tokens":99,` + fields + "}"
				reply := httptest.NewRecorder()
				model.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/v1/messages", strings.NewReader(body)))
				cassette.Interactions = append(cassette.Interactions, cassettes.Interaction{
					Request:  cassettes.Request{Method: http.MethodPost, URL: "/v1/messages", Body: []byte(body)},
					Response: cassettes.Response{Status: reply.Code, Body: reply.Body.Bytes()},
				})
				turn := model.Transcript()[len(cassette.Interactions)-1].Turn
				if turn == nil || len(turn.Calls()) == 0 {
					break
				}
				var results []string
				for _, call := range test.answer(turn.Calls()) {
					results = append(results, fmt.Sprintf(`{"type":"tool_result","tool_use_id":%q,"content":"Mild."}`, call.ID))
				}
				fields = fmt.Sprintf(`"thread":{"type":"continue","previous_message_id":%q},"messages":[{"role":"user","content":[%s]}]`,
					turn.ID, strings.Join(results, ","))
			}

			recorded, err := stub.Check(&cassette, stub.Rules{})
			require.NoError(t, err)
			for _, transcript := range []stub.Transcript{model.Transcript(), recorded} {
				require.Len(t, transcript, test.steps)
				var rules []string
				for i, exchange := range transcript {
					assert.Equal(t, i+1, exchange.Step)
					for _, finding := range exchange.Findings {
						rules = append(rules, finding.Rule)
					}
				}
				assert.Equal(t, test.rules, rules)
			}
		})
	}
}

// With a conversation, OpenAI keeps the turns, and requests repeat only the tools.
func TestResponsesConversation(t *testing.T) {
	for answered, want := range map[int]stub.Outcome{2: stub.Pass, 1: stub.Fail} {
		scenario, err := scenarios.Named("parallel-rounds")
		require.NoError(t, err)
		model, err := engine.New(engine.Config{Scenarios: []scenarios.Scenario{scenario.For("get_weather")}})
		require.NoError(t, err)
		for input := []string{`{"role":"user","content":"Weather?"}`}; len(input) > 0; {
			body := `{"model":"gpt-4o","conversation":"conv_1","input":[` + strings.Join(input, ",") + `],
				"tools":[{"type":"function","name":"get_weather","parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}]}`
			model.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/v1/responses", strings.NewReader(body)))
			input = nil
			if transcript := model.Transcript(); transcript[len(transcript)-1].Turn != nil {
				calls := transcript[len(transcript)-1].Turn.Calls()
				for _, call := range calls[:min(answered, len(calls))] {
					input = append(input, fmt.Sprintf(`{"type":"function_call_output","call_id":%q,"output":"Mild."}`, call.ID))
				}
			}
		}
		verdict := model.Verdict(returned(nil))
		require.Equal(t, want, verdict.Outcome, "%v", verdict)
		for _, finding := range verdict.Findings {
			assert.Equal(t, "unanswered-call", finding.Rule)
		}
	}
}

func TestNewMessageGoesOnWithItsConversation(t *testing.T) {
	model := playing(t, scenarios.Scenario{Name: "chat", Turns: []scenarios.Turn{{Text: "One."}, {Text: "Two."}, {Text: "Three."}}})
	// The second pass is a later test that uses the same ids.
	for range 2 {
		for _, step := range [][2]string{{"Hello", "One."}, {"More", "Two."}, {"More", "Three."}} {
			for _, conversation := range []string{`"conv_1"`, `{"id":"conv_2"}`} {
				reply := httptest.NewRecorder()
				body := fmt.Sprintf(`{"model":"gpt-4o","conversation":%s,"input":%q}`, conversation, step[0])
				model.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/v1/responses", strings.NewReader(body)))
				require.Contains(t, reply.Body.String(), step[1])
			}
		}
	}
	expect(t, model.Verdict(returned(nil)))
}

func TestAcceptedMistakeIsReportedOnce(t *testing.T) {
	for _, legacy := range []bool{true, false} {
		for _, answered := range []int{0, 1} {
			if legacy && answered > 0 {
				continue // its turns have one call each
			}
			scenario, err := scenarios.Named("parallel-rounds")
			require.NoError(t, err)
			scenario.Needs = scenarios.Needs{}
			model := start(t, engine.Config{Scenarios: []scenarios.Scenario{scenario.For("weather")}, Rules: judge.Rules{Provider: wire.ProviderGeneric}})
			c := newChat(t, model, wire.OpenAIChat, "Weather?")
			c.Legacy = legacy
			for turn := c.ask(); len(turn.Calls()) > 0; turn = c.ask() {
				last := len(c.answer(turn).Messages) - 1
				if c.Messages[last].Parts = c.Messages[last].Parts[:answered]; answered == 0 {
					c.Messages = c.Messages[:last]
				}
			}
			expect(t, model.Verdict(returned(nil)), "unanswered-call")
		}
	}
}
