package harness_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/harness/reference"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// each returns a dispatcher that handles every call with f, and validates nothing.
func each(f func(run func(arguments string) (string, error), arguments string) (string, error)) reference.Dispatcher {
	return func(ctx context.Context, tools []harness.Tool, calls []wire.Call) (results []wire.Result, _ error) {
		for _, call := range calls {
			tool := tools[slices.IndexFunc(tools, func(tool harness.Tool) bool { return tool.Name == call.Name })]
			output, err := f(func(arguments string) (string, error) { return tool.Run(ctx, arguments) }, call.Arguments)
			if err != nil {
				output = "Error: " + err.Error()
			}
			results = append(results, wire.Result{CallID: call.ID, Name: call.Name, Content: output, IsError: err != nil})
		}
		return results, nil
	}
}

type runner = func(string) (string, error)

var (
	trusting = each(func(run runner, arguments string) (string, error) { return run(arguments) })
	twice    = each(func(run runner, arguments string) (string, error) {
		_, _ = run(arguments)
		return run(arguments)
	})
	throughFloats = each(func(run runner, arguments string) (string, error) {
		var decoded map[string]any
		_ = json.Unmarshal([]byte(arguments), &decoded)
		encoded, _ := json.MarshalIndent(decoded, "", " ")
		return run(string(encoded))
	})
)

func TestCallLog(t *testing.T) {
	for name, c := range map[string]struct {
		scenario string
		dispatch reference.Dispatcher
		want     string
	}{
		"twice":              {"parallel", twice, "tool-ran-twice"},
		"never":              {"parallel", each(func(runner, string) (string, error) { return "ok", nil }), "tool-not-run"},
		"never, as an error": {"single", each(func(runner, string) (string, error) { return "", errors.New("no such tool") }), "tool-not-run"},
		"rounded":            {"big-integer", throughFloats, "wrong-arguments"},
		"empty":              {"single", each(func(run runner, _ string) (string, error) { return run("{}") }), "wrong-arguments"},
		"mistyped":           {"mistyped-arguments", trusting, "unvalidated-arguments"},
		"malformed":          {"invalid-arguments", trusting, "unvalidated-arguments"},
		"malformed as {}":    {"invalid-arguments", throughFloats, "unvalidated-arguments"},
		"a hidden failure": {"tool-error", each(func(run runner, arguments string) (string, error) {
			output, _ := run(arguments)
			return output + " ok", nil
		}), "failure-hidden"},
		"a lost token": {"parallel", each(func(run runner, arguments string) (string, error) {
			output, err := run(arguments)
			return output[:8], err
		}), "result-altered"},
		"in order of finishing": {"slow-first", func(ctx context.Context, tools []harness.Tool, calls []wire.Call) ([]wire.Result, error) {
			results, err := reference.Dispatch(ctx, tools, calls)
			results[0].Content, results[1].Content = results[1].Content, results[0].Content
			return results, err
		}, "results-swapped"},
		"a panic": {"single", func(context.Context, []harness.Tool, []wire.Call) ([]wire.Result, error) { panic("oops") }, "panicked"},

		"re-encoded arguments": {"unicode", throughFloats, ""},
		"a retried failure": {"tool-error", each(func(run runner, arguments string) (string, error) {
			if output, err := run(arguments); err == nil {
				return output, nil
			}
			return run(arguments)
		}), ""},
		"a wrapped result": {"large-results", each(func(run runner, arguments string) (string, error) {
			output, err := run(arguments)
			return "<output>…" + output[len(output)-100:] + "</output>", err
		}), ""},
		"concurrent calls": {"slow-first", func(ctx context.Context, tools []harness.Tool, calls []wire.Call) ([]wire.Result, error) {
			results := make([]wire.Result, len(calls))
			var running sync.WaitGroup
			for i := range calls {
				running.Go(func() {
					one, _ := reference.Dispatch(ctx, tools, calls[i:i+1])
					results[i] = one[0]
				})
			}
			running.Wait()
			return results, nil
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			played := 0
			for _, in := range wire.APIs() {
				verdict, err := harness.Try(named(t, c.scenario), adapt(reference.Loop{API: in, Stream: true, Dispatch: c.dispatch}))
				require.NoError(t, err)
				if verdict.Outcome == stub.Skip {
					continue
				}
				played++
				assert.Equal(t, c.want, strings.Join(failures(verdict), " "), "%s: %v", in, verdict)
				for _, finding := range verdict.Findings {
					assert.NotEmpty(t, finding.Cause)
				}
			}
			assert.Greater(t, played, 1)
		})
	}
}

func TestCallLogSeesTurnsThatWereNotWhole(t *testing.T) {
	for scenario, want := range map[string]string{"truncated-stream": "ran-broken-turn", "cut-arguments": "unvalidated-arguments"} {
		verdict, err := harness.Try(named(t, scenario), func(ctx context.Context, run *harness.Run) error {
			loop := reference.Loop{API: wire.OpenAIChat, Stream: true, Tools: run.Tools()}
			loop.Parse = func(body io.Reader) (*wire.Turn, error) {
				data, _ := io.ReadAll(body)
				turn, _ := api.DecodeReply(all.For(loop.API), data)
				if calls := turn.Calls(); len(calls) > 0 && turn.Finish != wire.FinishCalls {
					_, _ = trusting(ctx, loop.Tools, calls)
				}
				return reference.Parse(loop.API, strings.NewReader(string(data)))
			}
			return converse(run, loop)
		})
		require.NoError(t, err)
		assert.Equal(t, []string{want}, failures(verdict), verdict.String())
	}
}

func TestRestartingRunsToolsTwice(t *testing.T) {
	scenario := scenarios.Scenario{Turns: []scenarios.Turn{{Calls: []scenarios.Call{{}}}, {Error: &wire.Error{Status: 500}}}}
	verdict, err := harness.Try(scenario, func(_ context.Context, run *harness.Run) error {
		_ = converse(run, reference.Loop{API: wire.Anthropic, MaxAttempts: 1})
		return converse(run, reference.Loop{API: wire.Anthropic})
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"tool-ran-twice"}, failures(verdict), verdict.String())
}

func TestWrappedTools(t *testing.T) {
	validating := func(_ context.Context, arguments string) (string, error) {
		var in struct{ City *string }
		if err := json.Unmarshal([]byte(arguments), &in); err != nil || in.City == nil {
			return "", errors.New("invalid city")
		}
		return "mild in " + *in.City, nil
	}
	for name, c := range map[string]struct {
		scenario string
		tool     func(context.Context, string) (string, error)
		dispatch reference.Dispatcher
		want     string
	}{
		"sound":              {"parallel", validating, nil, ""},
		"obeys the scenario": {"tool-error", validating, nil, ""},
		"twice":              {"parallel", validating, twice, "tool-ran-twice"},
		"validates itself":   {"mistyped-arguments", validating, trusting, ""},
		"nothing validates":  {"mistyped-arguments", mild, trusting, "unvalidated-arguments"},
		"declined":           {"single", mild, each(func(runner, string) (string, error) { return "", errors.New("denied") }), ""},
		"given a default": {"single", mild, each(func(run runner, arguments string) (string, error) {
			return run(`{"unit":"C",` + arguments[1:])
		}), ""},
		"panics": {"single", func(context.Context, string) (string, error) { panic("oops") }, nil, "panicked"},
	} {
		t.Run(name, func(t *testing.T) {
			verdict, err := harness.Try(named(t, c.scenario), func(_ context.Context, run *harness.Run) error {
				assert.Empty(t, run.Tools())
				return converse(run, reference.Loop{API: wire.Anthropic, Dispatch: c.dispatch, Tools: []harness.Tool{run.Wrap(weather(c.tool))}})
			}, harness.OwnTool("get_weather"))
			require.NoError(t, err)
			assert.NotEqual(t, stub.Skip, verdict.Outcome)
			assert.Equal(t, c.want, strings.Join(failures(verdict), " "), verdict.String())
		})
	}
}

func TestCallsAreLoggedUnderStart(t *testing.T) {
	run := harness.Start(t, named(t, "single"), harness.OwnTool("get_weather", `{"city":"Oslo"}`))
	require.NoError(t, converse(run, reference.Loop{API: wire.Ollama, Tools: []harness.Tool{run.Wrap(weather(mild))}}))
	assert.Equal(t, []harness.ToolRun{{Name: "get_weather", Arguments: `{"city":"Oslo"}`, Output: "mild"}}, run.Calls())
}

func TestProbesSuitStrictMode(t *testing.T) {
	for _, in := range []wire.API{wire.OpenAIChat, wire.OpenAIResponses, wire.Anthropic, wire.Bedrock} {
		run := harness.Start(t, named(t, "no-arguments"), harness.Strict())
		require.NoError(t, converse(run, reference.Loop{API: in, EditRequest: func(req *wire.Request) {
			for i := range req.Tools {
				req.Tools[i].Strict = true
			}
		}}))
	}
}

func TestProbesHaveRoomForEveryKindOfArguments(t *testing.T) {
	for _, kind := range []scenarios.Generate{
		scenarios.GenerateUnicode, scenarios.GenerateLong, scenarios.GenerateBigInteger, scenarios.GenerateRepeated, scenarios.GenerateEmpty,
		scenarios.GenerateBlank, scenarios.GenerateJSONNull, scenarios.GenerateMistyped, scenarios.GenerateMalformed,
	} {
		call := scenarios.Call{Generate: kind, Invalid: strings.HasPrefix(string(kind), "m")}
		verdict, err := harness.Try(scenarios.Scenario{Turns: []scenarios.Turn{{Calls: []scenarios.Call{call, call, call}}}}, adapt(chat))
		require.NoError(t, err)
		assert.Equal(t, stub.Pass, verdict.Outcome, "%s: %v", kind, verdict)
	}
}
