package server

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// stopAt runs a loop with the tools look and finish until one is called, and returns that call's arguments.
func (f *fixture) stopAt(baseURL, tool string) (arguments string) {
	loop, stop := f.loop(baseURL, wire.OpenAIChat), errors.New("stopped")
	loop.Tools = append(loop.Tools, reference.Tool{Name: "finish", Description: "Ends.", Schema: loop.Tools[0].Schema})
	loop.Dispatch = func(ctx context.Context, tools []reference.Tool, calls []wire.Call) ([]wire.Result, error) {
		if calls[0].Name == tool {
			arguments = calls[0].Arguments
			return nil, stop
		}
		return reference.Dispatch(ctx, tools, calls)
	}
	_, err := loop.Run(f.t.Context(), "Go")
	assert.ErrorIs(f.t, err, stop)
	return arguments
}

func TestARunDeclaresWhatItsLoopMayDo(t *testing.T) {
	for _, test := range []struct {
		server []string
		run    string
		want   []string
	}{
		{nil, `["pause"]`, nil},
		{nil, `["trim","pause=look"]`, nil},
		{nil, `["pause=finish"]`, []string{"stalled"}},
		{[]string{"pause"}, `["trim"]`, nil},
		{[]string{"trim"}, `["pause"]`, nil},
	} {
		f := start(t, Config{Stub: engine.Config{Rules: judge.Rules{May: test.server}}})
		run := f.create(`{"scenario":"single","tools":["look"],"may":` + test.run + `}`)
		f.stopAt(run.URL, "look")
		assert.Equal(t, test.want, f.control("POST runs/"+run.ID+"/finish", `{"error":null}`).rules(), test)

		next := f.create(`{"scenario":"single","tools":["look"]}`)
		f.stopAt(next.URL, "look")
		passes := len(test.server) > 0 && test.server[0] == "pause"
		assert.Equal(t, passes, f.control("POST runs/"+next.ID+"/finish", `{"error":null}`).Outcome == "pass", "the run after %v", test)
	}
}

func TestARunNamesItsFinalTools(t *testing.T) {
	for _, test := range []struct {
		server    []scenarios.Tool
		run, want string
	}{
		{nil, `["finish"]`, `{"at":"`},
		{nil, `[{"name":"finish","samples":[{"at":"the end"}]}]`, `{"at":"the end"}`},
		{[]scenarios.Tool{{Name: "finish", Samples: []string{`{"at":"last"}`}}}, `[]`, `{"at":"last"}`},
	} {
		f := start(t, Config{Stub: engine.Config{Rules: judge.Rules{FinalTools: test.server}}})
		run := f.create(`{"scenario":"single","tools":["look"],"final_tools":` + test.run + `}`)
		assert.Contains(t, f.stopAt(run.URL, "finish"), test.want)
		verdict := f.control("POST runs/"+run.ID+"/finish", `{"error":null}`)
		assert.Equal(t, "pass", verdict.Outcome, verdict.Text)
		assert.Equal(t, 2, verdict.Requests)
	}
}

func TestBadDeclarationsCreateNoRun(t *testing.T) {
	f := start(t, Config{})
	for body, says := range map[string]string{
		`{"may":["trimm"]}`:                                 `"trimm" is none`,
		`{"may":["trim=look"]}`:                             `"trim=look" is none`,
		`{"may":"trim"}`:                                    "may",
		`{"final_tools":"finish"}`:                          "final_tools",
		`{"final_tool":["finish"]}`:                         "final_tool",
		`{"final_tools":[{"samples":[{}]}]}`:                "name",
		`{"final_tools":[{"name":"finish","samples":[1]}]}`: "object",
	} {
		resp, text := f.send("POST "+controlPrefix+"runs", body)
		assert.Equal(t, http.StatusBadRequest, resp.StatusCode, body)
		assert.Contains(t, text, quote(says)[1:len(quote(says))-1], body)
	}
	assert.JSONEq(t, "[]", string(f.control("GET runs", "").Runs))
}

func TestAMisspeltWhenFailsUnlessAllowed(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "greeting.yaml", "{when: {opening: Hello}, turns: [{text: Hi.}]}")
	write(t, folder, "refund.yaml", "{when: {opening: refunt}, turns: [{text: Refunded.}]}")
	for _, prompts := range [][]string{{"Hello", "I want a refund"}, {"I want a refund"}} {
		for allow, want := range map[string][]string{"drift": {"not-played"}, "not-played": nil} {
			f := start(t, Config{ScenarioPaths: []string{folder}, Stub: engine.Config{Rules: judge.Rules{Allow: []string{allow}}}})
			for _, prompt := range prompts {
				f.ask(f.url, prompt)
			}
			report := f.control("GET report", "")
			assert.Equal(t, want, report.rules(), "%v with %s allowed", prompts, allow)
			assert.Equal(t, want == nil, report.Outcome == "pass")
		}
	}
}

func TestAWhenWithTwoLettersSwappedFails(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "greeting.yaml", "{when: {opening: Hello}, turns: [{text: Hi.}]}")
	write(t, folder, "refund.yaml", "{when: {opening: refnud}, turns: [{text: Refunded.}]}")
	f := start(t, Config{ScenarioPaths: []string{folder}})
	f.ask(f.url, "Hello")
	f.ask(f.url, "I want a refund")
	assert.Equal(t, []string{"not-played"}, f.control("GET report", "").rules())
}

func TestToolsWithoutAScenarioFail(t *testing.T) {
	f := start(t, Config{Tools: []scenarios.Tool{{Name: "look"}}})
	f.ask(f.url, "Go")
	report := f.control("GET report", "")
	require.Equal(t, []string{"not-played"}, report.rules())
	assert.Contains(t, report.Findings[0].Fix, "add --scenario")
}

// The key has no known shape, so only its header shows what it is.
func TestNoEndpointShowsAClientsKey(t *testing.T) {
	const key = "plumtree7harbour4lantern"
	const printed = `{"model":"gpt-4o","messages":[{"role":"user","content":"Hi"},` +
		`{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"look","arguments":"{\"at\":\"` + key + `\"}"}},` +
		`{"id":"b","type":"function","function":{"name":"look","arguments":"{}"}}]},{"role":"tool","tool_call_id":"b","content":"I saw ` + key + `"}]}`
	f := start(t, Config{})
	run := f.create(`{}`)
	for _, baseURL := range []string{f.url, run.URL} {
		require.Equal(t, http.StatusBadRequest, f.status("POST "+baseURL+"/v1/chat/completions", printed, "Authorization", "Bearer "+key))
	}
	for _, request := range [][3]string{
		{"GET", "page.json", "I saw"}, {"GET", "transcript", "I saw"}, {"GET", "runs/" + run.ID + "/transcript", "I saw"},
		{"GET", "report", "unanswered-call"}, {"GET", "runs", run.ID}, {"GET", "runs/" + run.ID, "unanswered-call"},
		{"POST", "runs/" + run.ID + "/finish", "unanswered-call"}, {"DELETE", "runs/" + run.ID, "unanswered-call"},
		{"GET", "report", "unanswered-call"}, {"GET", "page.json", "unanswered-call"}, {"POST", "reset", "unanswered-call"},
	} {
		_, text := f.send(request[0]+" "+controlPrefix+request[1], "")
		assert.True(t, strings.Contains(text, request[2]), "%v lacks its content", request)
		assert.False(t, strings.Contains(text, key[:8]), "%v shows the key", request)
	}
	f.stop()
	assert.Contains(t, f.logged.String(), "unanswered-call")
	assert.NotContains(t, f.logged.String(), key[:8])
}
